package main

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/coordigent/coordigent/"

// pkg is a package of this module that coord is built from. Paths within the
// module have lost their prefix.
type pkg struct {
	ImportPath    string
	Imports, Deps []string
}

// layers lists the packages whose imports point down, from the bottom up.
var layers = []string{"internal/store", "relay", "approvals", "adapters", "gateway", "internal/cli"}

// homes lists the libraries that stay behind one package.
var homes = map[string]string{
	"go.etcd.io/bbolt":                 "internal/store/boltstore",
	"github.com/redis":                 "internal/store/redisstore",
	"github.com/slack-go":              "adapters/slack",
	"github.com/go-telegram-bot-api":   "adapters/telegram",
	"github.com/google/go-github":      "adapters/github",
	"github.com/danielgtaylor/huma/v2": "gateway/internal/api",
	"github.com/spf13/cobra":           "internal/cli",
	"charm.land/bubbletea/v2":          "internal/tui",
}

// slowToStart lists libraries whose initialization alone would put the hook over
// its budget. GODEBUG=inittrace=1 shows what a new one costs.
var slowToStart = []string{"github.com/prometheus/client_golang/prometheus", "github.com/yuin/goldmark/extension"}

func TestNothingSlowToStartIsLinked(t *testing.T) {
	for _, path := range packages(t)["cmd/coord"].Deps {
		if slices.Contains(slowToStart, path) {
			t.Errorf("coord depends on %s, which every tool call would wait for", path)
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	all := packages(t)
	for _, name := range layers {
		if _, ok := all[name]; !ok {
			t.Fatalf("the layer %s is not among coord's packages", name)
		}
	}
	forbid := func(p pkg, among []string, why string, trees ...string) {
		t.Helper()
		for _, path := range among {
			if within(path, trees...) {
				t.Errorf("%s depends on %s, but %s", p.ImportPath, path, why)
			}
		}
	}
	for name, p := range all {
		for i, layer := range layers {
			if within(name, layer) {
				forbid(p, p.Deps, "imports point down", layers[i+1:]...)
			}
		}
		for library, home := range homes {
			if name != home {
				forbid(p, p.Imports, "that stays behind "+home, library)
			}
		}
		forbid(p, p.Imports, "it is part of the product", "testing")

		ours := slices.DeleteFunc(slices.Clone(p.Deps), func(path string) bool { _, ok := all[path]; return !ok })
		switch {
		case name == "client":
			ours = slices.DeleteFunc(ours, func(path string) bool { return path == "internal/wire" })
			forbid(p, ours, "the client knows nothing of the server", ours...)
		case within(name, "internal/store"):
			ours = slices.DeleteFunc(ours, func(path string) bool { return path == "internal/store" })
			forbid(p, ours, "a store knows no domain word", ours...)
		case name == "relay", name == "approvals", name == "adapters":
			forbid(p, p.Deps, "the rules know no wire format", "net/http", "client", "adapters")
		case within(name, "adapters"):
			forbid(p, p.Imports, "a platform knows no rule", "approvals", "relay", "internal/people", "internal/store", "internal/verdict")
		case name == "internal/cli", name == "internal/gate":
			forbid(p, p.Imports, "commands go through the client", "approvals", "relay", "internal/people", "internal/store")
		}
	}
}

// within reports whether path is one of trees, or below one.
func within(path string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return strings.HasPrefix(path+"/", tree+"/") })
}

func packages(t *testing.T) map[string]pkg {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-json=ImportPath,Imports,Deps,Module").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	all := map[string]pkg{}
	for decoder := json.NewDecoder(bytes.NewReader(bytes.ReplaceAll(listing, []byte(module), nil))); decoder.More(); {
		var listed struct {
			pkg

			Module struct{ Main bool }
		}
		if err := decoder.Decode(&listed); err != nil {
			t.Fatal(err)
		}
		if listed.Module.Main {
			all[listed.ImportPath] = listed.pkg
		}
	}
	return all
}
