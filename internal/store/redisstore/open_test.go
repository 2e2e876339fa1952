package redisstore_test

import (
	"net"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/redisstore"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestOpenNamesTheFixAndNeverThePassword(t *testing.T) {
	locked := storetest.StartRedis(t, "--requirepass", "right").Addr
	noAuth := storetest.StartRedis(t, "--rename-command", "HELLO", "x", "--rename-command", "AUTH", "y").Addr
	noChannels := storetest.StartRedis(t, "--user", "u", "on", ">hunter2", "~*", "+@all", "resetchannels").Addr
	nobody := storetest.FreeAddr(t)
	for url, want := range map[string]string{
		"redis://:hunter2@" + locked:                                     "correct the user and password",
		"redis://" + locked:                                              "correct the user and password",
		"redis://:hunter2@" + noAuth:                                     "unknown command",
		"redis://u:hunter2@" + noChannels:                                "allow this Redis user",
		"redis://:hunter2@" + nobody:                                     "check that Redis is running",
		"redis://:hunter2@" + nobody + "?master_name=m&password=hunter2": "check that Redis is running",

		"":                                                         "is not valid",
		"hunter2@" + nobody:                                        "is not valid",
		"http://:hunter2@" + nobody:                                "is not valid",
		"redis://:hunter2%zz@" + nobody:                            "percent-encoded",
		"redis://:hunter2/x@" + nobody:                             "percent-encoded",
		"redis://" + nobody + "#hunter2@host":                      "percent-encoded",
		"redis://" + nobody + "/hunter2@host":                      "database number",
		"redis://" + nobody + "?hunter2@host":                      "unknown parameter",
		"redis://" + nobody + "?master_name=":                      "bad value",
		"redis://" + nobody + "?min_replicas=-1":                   "bad min_replicas",
		"redis://" + nobody + "?min_replicas=":                     "bad min_replicas",
		"redis://" + nobody + "?ca_file=ca.pem":                    "rediss://",
		"rediss://" + nobody + "?ca_file=hunter2":                  "PEM file",
		"redis://" + nobody + "?prefix={a}":                        "bad prefix",
		"redis://" + nobody + "?master_name=m&route_randomly=true": "replicas",
	} {
		b, err := redisstore.Open(t.Context(), url, quiet)
		if err == nil {
			b.Close()
			t.Errorf("%s opened", url)
		} else if !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %q, want %q and no password", url, err, want)
		}
	}
	storetest.Commit(t, open(t, "redis://:right@"+locked), storetest.Put("a", ""))
}

func TestOpenGivesUpOnASilentServer(t *testing.T) {
	t.Parallel()
	_, err := redisstore.Open(t.Context(), "redis://"+listen(t).Addr().String(), quiet)
	wantError(t, err, store.ErrUnavailable, "check that Redis is running")
}

func TestSentinelLeadsToThePrimary(t *testing.T) {
	primary, sentinel := storetest.StartRedis(t), storetest.StartRedis(t, "--sentinel")
	host, port, err := net.SplitHostPort(primary.Addr)
	must(t, err)
	sentinel.Do("SENTINEL", "MONITOR", "main", host, port, 1)

	b := open(t, sentinel.URL+"?master_name=main&prefix=team&min_replicas=0")
	changes := watch(b)
	storetest.Commit(t, open(t, primary.URL+"?prefix=team"), storetest.Put("a", "direct"))
	wantChange(t, changes, "a")
	storetest.Commit(t, b, storetest.Put("b", ""))
	if got := storetest.Get(t, b, "b"); got.Version != 2 {
		t.Errorf("got %+v, want the primary's second commit", got)
	}
}
