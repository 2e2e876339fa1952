package hooks

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
)

const (
	patchTool = "apply_patch"
	maxDiffed = 4 << 20
)

// The clients' names for the parts of an edit.
var (
	contentFields = []string{"content", "contents", "file_text"}
	oldFields     = []string{"old_string", "old_str"}
	newFields     = []string{"new_string", "new_str"}
)

// describeEdit returns the path and a unified diff, or "" if what the file would
// become is not certain.
func (t tool) describeEdit() string {
	if t.patch != "" {
		return t.Tool + "\n" + t.patch
	}
	if len(t.Paths) != 1 {
		return ""
	}
	before, ok := currentText(t.Paths[0])
	if !ok {
		return ""
	}
	after, ok := t.edited(before)
	if !ok || after == before {
		return ""
	}
	name := t.relative(t.Paths[0])
	_, unified, _ := strings.Cut(string(diff.Diff(name, []byte(before), name, []byte(after))), "\n")
	return t.Tool + " " + name + "\n" + unified
}

// currentText returns a text file's content, which is empty if there is no file.
func currentText(path string) (string, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxDiffed {
		return "", errors.Is(err, fs.ErrNotExist) && !strings.HasPrefix(path, "~")
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil && utf8.Valid(data)
}

// edited goes by the tool's name, and not by which fields are there: a field that
// the client ignores must not decide what the approver is shown.
func (t tool) edited(text string) (string, bool) {
	operation := strings.ToLower(t.Tool)
	if t.input["command"] != nil && slices.Contains([]string{"fs_write", "write"}, t.Tool) {
		operation = t.input.text("command") // Kiro has one tool for all of them
	}
	switch operation {
	case "write", "write_file", "create":
		return t.input.only(contentFields)
	case "edit", "replace", "strreplace", "str_replace":
		return t.input.replaceIn(text)
	case "multiedit":
		ok := true
		for _, edit := range as[[]fields](t.input["edits"]) {
			if text, ok = edit.replaceIn(text); !ok {
				break
			}
		}
		return text, ok
	}
	return "", false
}

// only returns the text of the one field, of those named, that is there.
func (f fields) only(names []string) (string, bool) {
	present := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return f[name] == nil })
	return f.text(present...), len(present) == 1
}

func (f fields) replaceIn(text string) (string, bool) {
	old, hasOld := f.only(oldFields)
	replacement, hasNew := f.only(newFields)
	all := as[bool](f["replace_all"]) || as[bool](f["allow_multiple"])
	found := strings.Count(text, old)
	return strings.ReplaceAll(text, old, replacement), hasOld && hasNew && (found == 1 || found > 1 && all && old != "")
}

// patchPaths returns the files that a patch in Codex's format touches.
func patchPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if path, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}
