package install

import (
	"encoding/json"
	"path/filepath"

	"github.com/coordigent/coordigent/internal/install/jsonedit"
)

func statusCommand() jsonedit.Path { return jsonedit.Path{"statusLine", "command"} }

// userStatus returns the user's own command in a status line, and whether coord's
// is around it.
func (r *run) userStatus(line string) (command string, wrapped bool) {
	switch in := parseLine(line); {
	case !in.alone || len(in.args) < 2 || in.args[1] != "statusline":
	case len(in.args) == 2 && r.isCoord(in.args[0]):
		return "", true
	case len(in.args) == 4 && in.args[2] == "--after":
		return in.args[3], true
	}
	return line, false
}

// statusLine is Claude Code's. It shows only the one in the nearest settings file,
// so coord's runs the user's, from whichever file that came.
func (r *run) statusLine(local, user string) part {
	// inherited returns the settings whose status line a file's own would hide.
	inherited := func(f *file) *jsonedit.Doc {
		if f != r.open(user) {
			for _, path := range []string{filepath.Join(filepath.Dir(f.path), "settings.json"), user} {
				if doc := r.open(path).json(); doc.String(statusCommand()) != "" {
					return doc
				}
			}
		}
		return nil
	}
	return part{
		name: statusPart, root: r.root, local: local, user: user,
		shared: func(f *file) bool {
			_, wrapped := r.userStatus(f.json().String(statusCommand()))
			own, ours := r.userStatus(r.open(local).json().String(statusCommand()))
			below, _ := r.userStatus(f.json().String(statusCommand()))
			return wrapped && inherited(r.open(local)) == f.json() && (own == "" || ours && own == below)
		},
		edit: func(e edit) { r.editStatus(e, inherited(e.file)) },
	}
}

func (r *run) editStatus(e edit, inherited *jsonedit.Doc) {
	doc, path := e.json(), statusCommand()
	var below string
	if inherited != nil {
		below, _ = r.userStatus(inherited.String(path))
	}
	after, wrapped := r.userStatus(doc.String(path))
	// own says that the command was in this very file.
	own := after != "" && (!wrapped || e.theirs(path) || !e.known && after != below)
	if !e.on {
		switch written := e.record.Theirs[path.String()]; {
		case !wrapped:
		case own && decodesTo(written, after), !own && decodesTo(written, ""):
			doc.SetRaw(path, written)
		case own:
			doc.Set(path, after)
		case e.theirs(path):
			doc.SetRaw(path, `""`)
		case e.theirs(path.Parent()):
			doc.SetRaw(path.Parent(), e.record.Theirs[path.Parent().String()])
		default:
			e.delete(path.Parent())
		}
		return
	}
	switch {
	case wrapped && own && !e.theirs(path), !wrapped && doc.Has(path):
		e.record.Theirs[path.String()] = doc.Raw(path)
	case wrapped:
	case doc.Has(path.Parent()):
		e.record.Theirs[path.Parent().String()] = doc.Raw(path.Parent())
		doc.Set(path.Parent().To("type"), "command")
	case inherited != nil:
		e.set(path.Parent(), inherited.Standard(path.Parent())) // with its padding and the like
	default:
		e.set(path.Parent().To("type"), "command")
	}
	if !own {
		after = below
	}
	if after == "" {
		doc.Set(path, r.call("statusline"))
	} else {
		doc.Set(path, r.call("statusline", "--after", after))
	}
}

func decodesTo(literal, want string) bool {
	var got string
	return json.Unmarshal([]byte(literal), &got) == nil && got == want
}
