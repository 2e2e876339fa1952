package storetest

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const noRedis = "redis-server is not on PATH; `make test` installs it and skips nothing"

// redisServer is the program to test against, such as valkey-server.
func redisServer() string { return cmp.Or(os.Getenv("TEST_REDIS_SERVER"), "redis-server") }

func haveRedis() bool {
	_, err := exec.LookPath(redisServer())
	return err == nil
}

func redisRequired() bool {
	return os.Getenv("REQUIRE_REDIS") == "1" || os.Getenv("TEST_REDIS_SERVER") != ""
}

func needRedis(tb testing.TB) {
	tb.Helper()
	switch {
	case haveRedis():
	case redisRequired():
		tb.Fatalf("REQUIRE_REDIS=1 or TEST_REDIS_SERVER is set, but %s is not on PATH", redisServer())
	default:
		announceSkip()
		tb.Skip(noRedis)
	}
}

// SkipPackageWithoutRedis is for the TestMain of a package that is all about
// Redis. Without redis-server it selects no test, so that `go test ./...`
// reports "[no tests to run]" for the package where skips would pass unseen.
func SkipPackageWithoutRedis() {
	if haveRedis() || redisRequired() {
		return
	}
	announceSkip()
	flag.Parse()
	if err := flag.Set("test.run", "^$"); err != nil {
		panic(err)
	}
}

// announceSkip goes straight to the terminal if there is one, because
// `go test ./...` hides the output of a package that passes.
var announceSkip = sync.OnceFunc(func() {
	out := os.Stdout
	if tty, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer tty.Close()
		out = tty
	}
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".test")
	fmt.Fprintf(out, "SKIPPED the Redis tests of %s: %s\n", name, noRedis)
})
