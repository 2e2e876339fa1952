package boltstore_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
	"go.uber.org/goleak"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/boltstore"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// childEnv names the file that this binary writes to until it is killed.
const childEnv = "BOLTSTORE_TEST_CHILD"

func TestMain(m *testing.M) {
	if path := os.Getenv(childEnv); path != "" {
		fmt.Fprintln(os.Stderr, writeForever(path))
		os.Exit(1)
	}
	goleak.VerifyTestMain(m)
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "store.db") }

func open(t *testing.T, path string) *boltstore.Backend {
	t.Helper()
	b, err := boltstore.Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// refused opens path, and returns the error after checking that it says words.
func refused(t *testing.T, path string, words ...string) error {
	t.Helper()
	b, err := boltstore.Open(path)
	if err == nil {
		b.Close()
		t.Fatal("it opened")
	}
	for _, word := range append(words, path) {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
	return err
}

// putRaw writes to a bbolt file behind the back end's back.
func putRaw(t *testing.T, path, bucket, key, value string) {
	t.Helper()
	db, err := bolt.Open(path, 0o600, nil)
	must(t, err)
	defer db.Close()
	must(t, db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists([]byte(bucket))
		if err != nil {
			return err
		}
		return b.Put([]byte(key), []byte(value))
	}))
}

func TestConformance(t *testing.T) {
	storetest.Conformance(t, func(t *testing.T) store.Backend { return open(t, tempPath(t)) })
}

func TestOpenMakesAPrivateFileAndFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := filepath.Join(t.TempDir(), "home", "store.db")
	open(t, path)
	for name, want := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(name)
		must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", name, got, want)
		}
	}
}

func TestSecondOpenIsRefusedUntilTheFirstCloses(t *testing.T) {
	path := tempPath(t)
	first := open(t, path)
	_ = refused(t, path, "another gateway is using", "COORD_HOME")
	storetest.Commit(t, first, storetest.Put("a", "first"))
	must(t, first.Close())

	second := open(t, path)
	storetest.Commit(t, second, storetest.Put("b", "second"))
	if a, b := storetest.Get(t, second, "a"), storetest.Get(t, second, "b"); string(a.Value) != "first" || b.Version != 2 {
		t.Errorf("after reopening: %+v, %+v", a, b)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	path := tempPath(t)
	must(t, open(t, path).Close())
	putRaw(t, path, "coordigent", "format", strconv.Itoa(store.Format+1))
	if err := refused(t, path, "upgrade"); !errors.Is(err, store.ErrNewerFormat) {
		t.Errorf("got %v", err)
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	for name, create := range map[string]func(t *testing.T, path string){
		"short text": func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte("notes\n"), 0o600)) },
		"long text": func(t *testing.T, path string) {
			must(t, os.WriteFile(path, bytes.Repeat([]byte("notes\n"), 20_000), 0o600))
		},
		"another program's": func(t *testing.T, path string) { putRaw(t, path, "theirs", "key", "value") },
		"with a bucket that this build would not read": func(t *testing.T, path string) {
			must(t, open(t, path).Close())
			putRaw(t, path, "members", "index\x00member", "")
		},
		"lacking a bucket": func(t *testing.T, path string) { putRaw(t, path, "coordigent", "format", "1") },
		"truncated": func(t *testing.T, path string) {
			b := open(t, path)
			storetest.Commit(t, b, storetest.Put("a", strings.Repeat("v", 1<<20)))
			must(t, b.Close())
			must(t, os.Truncate(path, 1<<19))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			create(t, path)
			before, err := os.ReadFile(path)
			must(t, err)
			_ = refused(t, path, "not a store", "move it away")
			if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
				t.Errorf("the file changed (%v)", err)
			}
		})
	}
}

func TestAFolderIsRefused(t *testing.T) {
	_ = refused(t, t.TempDir(), "cannot open", "COORD_HOME")
}

// writeForever prints the key of each commit once it is acknowledged.
func writeForever(path string) error {
	b, err := boltstore.Open(path)
	if err != nil {
		return err
	}
	failed := make(chan error)
	for writer := range 4 {
		go func() {
			var err error
			for n := 0; err == nil; n++ {
				key := fmt.Sprintf("%d-%d-%d", os.Getpid(), writer, n)
				if err = b.Commit(context.Background(), storetest.Writes(storetest.Put(key, "v"), storetest.Add("keys", key))); err == nil {
					_, err = fmt.Println(key)
				}
			}
			failed <- err
		}()
	}
	return <-failed
}

func TestAcknowledgedCommitsSurviveKill(t *testing.T) {
	const perRun = 100
	path := tempPath(t)
	var acknowledged []string
	for run := 1; run <= 3; run++ {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env, child.Stderr = append(os.Environ(), childEnv+"="+path), os.Stderr
		out, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		lines, n := bufio.NewScanner(out), 0
		for lines.Scan() {
			acknowledged = append(acknowledged, lines.Text())
			if n++; n == perRun {
				must(t, child.Process.Kill())
			}
		}
		if err := child.Wait(); n < perRun {
			t.Fatalf("run %d ended after %d commits: %v", run, n, err)
		}
	}
	storetest.Survived(t, open(t, path), "keys", acknowledged)
}
