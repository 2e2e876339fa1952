package hooks

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/coordigent/coordigent/internal/policy"
)

// fields is a tool's input. A struct would match names in any case, and so could
// read a "Command" where the client runs the "command".
type fields map[string]json.RawMessage

// text returns the first of the named fields that has any.
func (f fields) text(names ...string) string {
	for _, name := range names {
		if text := asText(f[name]); text != "" {
			return text
		}
	}
	return ""
}

func asText(value json.RawMessage) string { return as[string](value) }

// as returns as much of value as is a T.
func as[T any](value json.RawMessage) (result T) {
	if len(value) > 0 {
		_ = json.Unmarshal(value, &result)
	}
	return result
}

// tool is a call that an agent makes.
type tool struct {
	policy.Call

	raw   json.RawMessage
	input fields
	patch string // the whole of an edit that comes as a patch
}

func (d *dialect) readTool(name string, raw json.RawMessage, dir string) tool {
	t := tool{Call: policy.Call{Tool: name, Kind: policy.Other, Dir: dir}, raw: raw, input: as[fields](raw)}
	if t.input == nil { // Cursor may send the input as JSON in a string
		t.input = as[fields]([]byte(asText(raw)))
	}
	if kind, known := d.tools[strings.ToLower(name)]; known {
		t.Kind = kind
	}
	switch {
	case name == "Monitor" && t.input.text("command") != "": // Claude Code's shell for the background
		t.Kind = policy.Shell
		fallthrough
	case t.Kind == policy.Shell:
		t.Command = t.input.text("command")
		t.Dir = absolute(dir, t.input.text(d.folderFields...))
		return t
	case name == patchTool || name == "ApplyPatch":
		t.patch = t.input.text("command", "patch", "input")
		if t.input == nil {
			t.patch = asText(raw)
		}
		t.Paths = patchPaths(t.patch)
	}
	t.Paths = append(t.Paths, t.input.paths()...)
	for i, path := range t.Paths {
		t.Paths[i] = absolute(dir, path)
	}
	return t
}

// paths returns every file that an input names, in any client's words.
func (f fields) paths() (paths []string) {
	for _, name := range []string{"file_path", "path", "notebook_path", "absolute_path", "dir_path", "target_file", "targetFile"} {
		if path := f.text(name); path != "" {
			paths = append(paths, path)
		}
	}
	for _, name := range []string{"paths", "image_paths", "include"} {
		paths = append(paths, as[[]string](f[name])...)
	}
	for _, operation := range as[[]fields](f["operations"]) {
		paths = append(paths, operation.paths()...)
	}
	return paths
}

// absolute leaves "link/.." for the system to resolve, and "~" for the policy.
func absolute(dir, path string) string {
	switch {
	case filepath.IsAbs(path), strings.HasPrefix(path, "~/"):
		return path
	case dir == "":
		path, _ = filepath.Abs(path)
		return path
	case path == "" || path == ".":
		return dir
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + path
}

// check refuses a call that the policy could not be asked about.
func (t tool) check() error {
	switch {
	case t.Tool == "":
		return errors.New("the event names no tool")
	case t.Kind == policy.Shell && t.Command == "":
		return errors.New("the event does not show the command as text")
	case t.Kind == policy.Edit && len(t.Paths) == 0:
		return errors.New("the event does not show which file would change")
	}
	return nil
}

func (t tool) unsandboxed() bool { return as[bool](t.input["dangerouslyDisableSandbox"]) }

// id is the same in each event about one call. It leaves out what clients add to
// an input on the way: a description, the plan's text, a question's answers.
func (t tool) id() string {
	var does string
	switch {
	case t.Tool == "":
		return ""
	case t.Tool == planTool:
	case t.Tool == questionTool:
		for _, q := range t.questions() {
			does += q.Question + "\x00"
		}
	case t.Kind == policy.Shell:
		t.Tool, does = "", t.Command+"\x00"+strconv.FormatBool(t.unsandboxed()) // whatever its client calls a shell
	case t.Kind == policy.Edit:
		does = strings.Join(t.Paths, "\x00") + "\x00" + t.patch + t.input.text(contentFields...) + t.input.text(newFields...)
	default:
		does = canonical(t.raw)
	}
	return digest(t.Tool + "\x00" + does)[:16]
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// canonical returns JSON with its keys in order and its numbers as they were.
func canonical(raw json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return "{}"
	}
	return encode(value)
}
