package runner

import (
	"os"
	"path/filepath"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/export"
)

// messageLife is how long a message's file stays. The gateway keeps the message.
const messageLife = 7 * 24 * time.Hour

// writeMessage gives a message a file in dir, and clears out the old ones.
func writeMessage(dir string, m client.Message) (path string, err error) {
	entries, _ := os.ReadDir(dir) // if it cannot be read, it cannot be written either
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > messageLife {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next run tries again
		}
	}
	folder, err := export.Open(dir)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	name, err := folder.WriteAlone(m)
	return filepath.Join(dir, name), err
}
