package install

import (
	"slices"

	"github.com/coordigent/coordigent/internal/install/jsonedit"
)

// handler is one hook, with the fields of every client but Kiro.
type handler struct {
	Name        string `json:"name,omitempty"`
	Type        string `json:"type,omitempty"`
	Command     string `json:"command"`
	Timeout     int64  `json:"timeout"`
	OnFailure   string `json:"onFailure,omitempty"`
	FailClosed  bool   `json:"failClosed,omitempty"`
	AsyncRewake bool   `json:"asyncRewake,omitempty"`
}

// group has no matcher, and so sees every tool.
type group struct {
	Hooks []handler `json:"hooks"`
}

type kiroHook struct {
	Name    string     `json:"name"`
	Trigger string     `json:"trigger"`
	Action  kiroAction `json:"action"`
	Timeout int64      `json:"timeout"`
}

type kiroAction struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// entry returns what goes into the client's list of hooks for an event.
func (r *run) entry(c *client, ev event) any {
	h := handler{Type: "command", Command: r.hookLine(c, ev.role), Timeout: int64(r.timeout(ev.role).Seconds())}
	switch c.name {
	case "kiro":
		return kiroHook{Name: "coord-" + ev.name, Trigger: ev.name, Action: kiroAction{h.Type, h.Command}, Timeout: h.Timeout}
	case "cursor":
		h.Type, h.FailClosed = "", ev.role == gates
		return h
	case "gemini":
		h.Name, h.Timeout = serverName, h.Timeout*1000
		return group{[]handler{h}}
	}
	if ev.role == gates {
		h.OnFailure = "block"
	}
	if c.name == "claude" && !r.supplied && (ev.name == "Stop" || ev.name == "SessionStart") {
		return group{[]handler{h, {Type: h.Type, Command: r.wakeLine(c), Timeout: int64(MaxWait.Seconds()), AsyncRewake: true}}}
	}
	return group{[]handler{h}}
}

// installed is one of coord's hooks, as found in a file.
type installed struct {
	event   string
	entry   jsonedit.Path // the element of the list of hooks
	handler jsonedit.Path // the same, or the hook inside that group
	line    string
}

// findHooks returns coord's hooks in the order of the file.
func (r *run) findHooks(doc *jsonedit.Doc) []installed {
	var found []installed
	add := func(event string, entry, handler jsonedit.Path, command ...string) {
		if line := doc.String(handler.To(command...)); r.isHook(line) {
			found = append(found, installed{event, entry, handler, line})
		}
	}
	hooks := jsonedit.Path{"hooks"}
	for i := range doc.Len(hooks) {
		add(doc.String(hooks.At(i).To("trigger")), hooks.At(i), hooks.At(i), "action", "command")
	}
	for _, event := range slices.Compact(slices.Sorted(slices.Values(doc.Keys(hooks)))) {
		for i := range doc.Len(hooks.To(event)) {
			entry := hooks.To(event).At(i)
			add(event, entry, entry, "command")
			for j := range doc.Len(entry.To("hooks")) {
				add(event, entry, entry.To("hooks").At(j), "command")
			}
		}
	}
	return found
}

func (r *run) hooks(c *client, root, local, user string) part {
	return part{
		name: hooksPart, root: root, local: local, user: user,
		shared: func(f *file) bool { return len(r.findHooks(f.json())) > 0 },
		edit: func(e edit) {
			if !e.on {
				r.deleteHooks(e, nil)
				editVersion(c, e)
				return
			}
			editVersion(c, e)
			r.setHooks(c, e)
		},
	}
}

// setHooks updates entries where they stand, since Codex ties its trust in a hook
// to the hook's position.
func (r *run) setHooks(c *client, e edit) {
	var current []string
	for _, ev := range c.events {
		list := jsonedit.Path{"hooks", ev.name}
		if c.name == "kiro" {
			list = list.Parent()
		}
		at := r.ownEntry(e.json(), ev.name)
		if at == nil {
			at = list.At(e.json().Len(list))
			e.append(list, r.entry(c, ev))
		} else {
			e.set(at, r.entry(c, ev))
		}
		current = append(current, at.String())
	}
	r.deleteHooks(e, current)
}

// ownEntry returns an event's first entry that holds nothing of the user's.
func (r *run) ownEntry(doc *jsonedit.Doc, event string) jsonedit.Path {
	ours := map[string]int{}
	for _, h := range r.findHooks(doc) {
		ours[h.entry.String()]++
		if h.event == event && ours[h.entry.String()] >= doc.Len(h.entry.To("hooks")) {
			return h.entry
		}
	}
	return nil
}

func (r *run) deleteHooks(e edit, except []string) {
	for _, h := range slices.Backward(r.findHooks(e.json())) {
		switch {
		case slices.Contains(except, h.entry.String()):
		case e.json().Len(h.entry.To("hooks")) > 1:
			e.delete(h.handler)
		default:
			e.delete(h.entry)
		}
	}
}

// editVersion looks after the version that Cursor and Kiro want in a hooks file.
func editVersion(c *client, e edit) {
	var version any
	switch c.name {
	case "cursor":
		version = 1
	case "kiro":
		version = "v1"
	default:
		return
	}
	path, lacked := jsonedit.Path{"version"}, jsonedit.Path{"no version"}
	switch doc := e.json(); {
	case e.on && !doc.Has(path):
		if len(doc.Keys(nil)) > 0 {
			e.record.Theirs[lacked.String()] = ""
		}
		e.set(path, version)
	case e.on && !e.known:
		e.record.Theirs[path.String()] = ""
	case !e.on && (e.theirs(lacked) || len(doc.Keys(nil)) == 1 && !e.theirs(path) && doc.Text() != e.original):
		e.delete(path)
	}
}
