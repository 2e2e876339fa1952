package repo

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNamespace(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for name, text := range map[string]string{
		"clone/.git/config":                     "[remote \"fork\"]\n\turl = https://example.com/me/fork\n[remote \"origin\"]\n\turl = git@example.com:acme/Shop.git\n",
		"clone/.git/worktrees/fix/commondir":    "../..\n",
		"clone/.git/modules/library/config":     "[remote \"origin\"]\r\n\turl = https://example.com/acme/library/\r\n",
		"clone/library/.git":                    "gitdir: ../.git/modules/library\n",
		"fix/.git":                              "gitdir: " + filepath.Join(root, "clone/.git/worktrees/fix") + "\n",
		"My Notes/.git/config":                  "[core]\n",
		"My Notes/.git/worktrees/old/commondir": "../..\n",
		"old/.git":                              "gitdir: ../My Notes/.git/worktrees/old\n",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string]string{
		"clone": "shop", "clone/apps/api": "shop", "fix": "shop", "clone/library": "library", "My Notes": "my-notes", "old": "my-notes",
	} {
		if got := Namespace(filepath.Join(root, dir)); got != want {
			t.Errorf("%s is in %q, want %q", dir, got, want)
		}
	}
}
