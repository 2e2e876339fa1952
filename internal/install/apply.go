package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Apply writes the plan. Every file is first written beside its place and then
// renamed into it, so a full disk or a locked folder changes nothing, and a
// client never reads half a file.
func (p *Plan) Apply() error {
	changed := slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return f.action() == "keep" })
	staged := map[*file]string{}
	var made []string
	defer func() {
		for _, temp := range staged {
			_ = os.Remove(temp) // gone already, if it was renamed
		}
		removeEmpty(made)
	}()
	for _, f := range changed {
		if f.action() == "delete" {
			made = append(made, f.madeDirs...)
			continue
		}
		made = append(made, missingDirs(f.target)...)
		temp, err := f.stage()
		if staged[f] = temp; err != nil {
			return fmt.Errorf("cannot write %s: %w; check the folder's owner and free space. Nothing was written", f.path, err)
		}
	}
	for _, f := range changed {
		if now, _ := os.ReadFile(f.target); !bytes.Equal(now, f.before) {
			return fmt.Errorf("another program changed %s just now; run this again. Nothing was written", f.path)
		}
	}
	for _, f := range changed {
		var err error
		if temp, ok := staged[f]; ok {
			err = os.Rename(temp, f.target)
		} else {
			err = os.Remove(f.target)
		}
		if err != nil {
			return fmt.Errorf("cannot change %s: %w; mend that and run this again to finish", f.path, err)
		}
	}
	return nil
}

func (f *file) stage() (string, error) {
	dir := filepath.Dir(f.target)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	temp, err := os.CreateTemp(dir, ".coord-*")
	if err != nil {
		return "", err
	}
	_, err = temp.Write(f.after())
	return temp.Name(), errors.Join(err, temp.Chmod(f.mode), temp.Sync(), temp.Close())
}

// missingDirs lists the folders that must be made to hold path.
func missingDirs(path string) []string {
	var dirs []string
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

func removeEmpty(dirs []string) {
	slices.Sort(dirs)
	for _, dir := range slices.Backward(dirs) {
		_ = os.Remove(dir) // fails, as it should, if anything is in it
	}
}
