package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// startAttempts covers a port that something else takes before Redis binds it.
const startAttempts = 5

// Redis is a real redis-server on loopback, with the settings that make it
// durable. Call its methods from the test's own goroutine.
type Redis struct {
	URL  string // redis://127.0.0.1:PORT
	Addr string // 127.0.0.1:PORT

	tb     testing.TB
	dir    string
	args   []string
	cmd    *exec.Cmd
	exited chan struct{}
}

// StartRedis starts a server that lasts until the test ends; args are added to
// its command line. Without redis-server on PATH it skips the test, or fails it
// if REQUIRE_REDIS=1.
func StartRedis(tb testing.TB, args ...string) *Redis {
	tb.Helper()
	needRedis(tb)
	r := &Redis{tb: tb, dir: tb.TempDir(), args: args}
	tb.Cleanup(r.Kill)
	var err error
	for range startAttempts {
		r.Addr = FreeAddr(tb)
		r.URL = "redis://" + r.Addr
		if err = r.launch(); err == nil {
			return r
		}
	}
	tb.Fatal(err)
	return nil
}

// Kill ends the server with SIGKILL, and returns once it is gone.
func (r *Redis) Kill() {
	if r.cmd != nil {
		_ = r.cmd.Process.Kill() // fails only if it has exited
		<-r.exited
		r.cmd = nil
	}
}

// Start runs a killed server again, on the same port and with the same files.
func (r *Redis) Start() {
	r.tb.Helper()
	if err := r.launch(); err != nil {
		r.tb.Fatal(err)
	}
}

func (r *Redis) launch() error {
	if r.cmd != nil {
		return errors.New("redis-server is running already")
	}
	// Sentinel mode needs a file to rewrite, and ignores the settings in it.
	host, port, _ := net.SplitHostPort(r.Addr)
	config := filepath.Join(r.dir, "redis.conf")
	settings := fmt.Sprintf("bind %s\nport %s\nsave \"\"\nappendonly yes\nappendfsync always\nmaxmemory-policy noeviction\n", host, port)
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		return err
	}

	out := &serverLog{ready: make(chan struct{})}
	cmd := exec.Command(redisServer(), append([]string{config}, r.args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, out, out
	DieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says more than the status
		close(exited)
	}()
	r.cmd, r.exited = cmd, exited

	select {
	case <-out.ready:
		return nil
	case <-exited:
	case <-time.After(Patience):
	}
	r.Kill()
	return fmt.Errorf("redis-server did not start:\n%s", out.text)
}

// serverLog keeps a server's output and closes ready when it takes clients.
type serverLog struct {
	text  []byte
	ready chan struct{}
	once  sync.Once
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.text = append(l.text, p...)
	if bytes.Contains(l.text, []byte("Ready to accept connections")) || bytes.Contains(l.text, []byte("Sentinel ID is")) {
		l.once.Do(func() { close(l.ready) })
	}
	return len(p), nil
}

// FreeAddr returns a loopback address on which nothing listens.
func FreeAddr(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
