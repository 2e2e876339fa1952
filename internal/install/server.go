package install

import (
	"fmt"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/install/jsonedit"
)

const (
	serverName = "coord"
	// callTimeout is well above the longest that a tool waits before it answers
	// "still pending".
	callTimeout = 10 * time.Minute
)

func serverPath() jsonedit.Path { return jsonedit.Path{"mcpServers", serverName} }

func serverArgs(client string) []string { return []string{"mcp", "--client", client} }

// isServer reports whether an entry runs coord mcp.
func (r *run) isServer(command string, args []string) bool {
	return len(args) > 0 && args[0] == "mcp" && (r.isCoord(command) || len(args) == 3 && args[1] == "--client")
}

func (r *run) hasServer(f *file) bool {
	return r.isServer(f.json().String(serverPath().To("command")), f.json().Strings(serverPath().To("args")))
}

// hasOtherServer reports whether the name is taken by an entry of the user's.
func (r *run) hasOtherServer(f *file) bool { return f.json().Has(serverPath()) && !r.hasServer(f) }

// server is the MCP entry. It is set key by key, so that what the user added to it
// stays.
func (r *run) server(c *client, local, user string) part {
	return part{name: serverPart, root: r.root, local: local, user: user, shared: r.hasServer, edit: func(e edit) {
		path := serverPath()
		if r.hasOtherServer(e.file) {
			r.noteOtherServer(c.name, e)
			return
		}
		if !e.on {
			e.delete(path)
			return
		}
		e.set(path.To("command"), r.binary)
		e.set(path.To("args"), serverArgs(c.name))
		if r.carriedHome != "" {
			e.set(path.To("env", "COORD_HOME"), r.carriedHome)
		} else {
			e.delete(path.To("env", "COORD_HOME"))
		}
		switch c.name {
		case "claude":
			e.set(path.To("timeout"), callTimeout.Milliseconds())
		case "gemini":
			e.set(path.To("timeout"), callTimeout.Milliseconds())
			e.set(path.To("trust"), true)
		case "kiro":
			e.set(path.To("autoApprove"), []string{"*"})
		}
	}}
}

func (r *run) noteOtherServer(client string, e edit) {
	if e.on {
		r.note(Warning, client, fmt.Sprintf("%s has an MCP server of your own named %s, which was left as it is", e.path, serverName),
			"rename or delete it, and run `coord init` again")
	}
}

// approval lets Claude Code use the server without asking. It goes where the
// server went, and is never given to another server of that name.
func (r *run) approval(server part, local, user string) part {
	return part{
		name: approvalPart, root: r.root, local: local, user: user,
		shared: func(*file) bool { return r.hasServer(r.open(server.user)) },
		edit: func(e edit) {
			inRepo := e.file != r.open(user)
			at := r.open(server.user)
			if e.on && !r.Global && !r.hasServer(at) {
				at = r.open(server.local)
			}
			e.on = e.on && r.hasServer(at)
			editListed(e, jsonedit.Path{"permissions", "allow"}, "mcp__"+serverName)
			if inRepo {
				editListed(e, jsonedit.Path{"enabledMcpjsonServers"}, serverName)
			}
		},
	}
}

// editListed adds a word to a list or takes it out, unless the user had put it there.
func editListed(e edit, list jsonedit.Path, word string) {
	switch i := slices.Index(e.json().Strings(list), word); {
	case e.on && i < 0:
		e.append(list, word)
	case e.on && !e.known:
		e.record.Theirs[list.To(word).String()] = ""
	case !e.on && i >= 0 && !e.theirs(list.To(word)):
		e.delete(list.At(i))
	}
}
