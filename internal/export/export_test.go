package export

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/coordigent/coordigent/client"
)

func TestNothingIsWrittenOutsideTheFolder(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	folder, err := Open(filepath.Join(root, "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	if err := os.Symlink(root, filepath.Join(root, "out", "agents")); err != nil {
		t.Fatal(err)
	}
	for _, stub := range []client.Stub{
		{MessageID: "m", ThreadID: "../../escaped"},
		{MessageID: "m", ThreadID: "t", FromKind: "agent", FromID: "a"},
	} {
		if folder.Write(client.Message{Stub: stub}) == nil {
			t.Errorf("%+v was written", stub)
		}
	}
	if entries, _ := os.ReadDir(root); len(entries) != 1 {
		t.Errorf("beside the folder: %v", entries)
	}
}
