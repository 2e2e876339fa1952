package client

import (
	"context"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

// FileClaim says that an agent is changing what a path names. It is advice and not a
// lock: several agents can hold one file.
type FileClaim struct {
	Path      string    `json:"path" doc:"From the top of the repository: a file, a folder or a glob"`
	Namespace string    `json:"namespace"`
	Agent     string    `json:"agent" doc:"The holder's name"`
	AgentID   string    `json:"agent_id"`
	Owner     string    `json:"owner"`
	Branch    string    `json:"branch,omitempty"`
	Task      string    `json:"task,omitempty" doc:"What the holder says it is working on"`
	ByHand    bool      `json:"by_hand" doc:"It was asked for, and not only made by an edit"`
	Note      string    `json:"note,omitempty"`
	Since     time.Time `json:"since"`
	ExpiresAt time.Time `json:"expires_at" doc:"Unless it is renewed, or its agent ends first"`
}

// FileFilter selects claims. The zero filter selects all that the caller may see.
type FileFilter struct {
	Namespace string
	Agent     string
	Path      string // claims that cover this path or glob, or lie within it
}

// NewFileClaim claims files for the calling agent.
type NewFileClaim struct {
	Paths     []string `json:"paths" minItems:"1" maxItems:"100" nullable:"false" doc:"Files, folders and globs, from the top of the repository"`
	Note      string   `json:"note,omitempty" maxLength:"200" doc:"Why, for whoever runs into it"`
	ExpiresIn string   `json:"expires_in,omitempty" example:"90m" doc:"Default: 2h. At most 24h"`
}

// ClaimedFiles is the answer to a NewFileClaim.
type ClaimedFiles struct {
	Claimed []FileClaim `json:"claimed" nullable:"false"`
	Others  []FileClaim `json:"others" nullable:"false" doc:"Other agents' claims that overlap these"`
}

// Files lists claims by namespace and path.
func (c *Client) Files(ctx context.Context, f FileFilter, page Page) (List[FileClaim], error) {
	return get[List[FileClaim]](ctx, c, "/api/files", page.query("namespace", f.Namespace, "agent", f.Agent, "path", f.Path))
}

// ClaimFiles claims files for the calling agent, or renews its claims on them.
func (c *Client) ClaimFiles(ctx context.Context, claim NewFileClaim) (ClaimedFiles, error) {
	return post[ClaimedFiles](ctx, c, "/api/files/claim", claim)
}

// ReleaseFiles ends the calling agent's claims on the paths and within them, and
// returns those claims.
func (c *Client) ReleaseFiles(ctx context.Context, paths ...string) (List[FileClaim], error) {
	return post[List[FileClaim]](ctx, c, "/api/files/release", wire.FileRelease{Paths: paths})
}

// FileEdit names the files that the tool call of a SessionEvent changes.
type FileEdit struct {
	Paths []string `json:"paths" maxItems:"500" nullable:"false" doc:"From the top of the repository"`
	Repo  string   `json:"repo,omitempty" maxLength:"200" doc:"Its name, to tell apart the repositories of one namespace"`
	InUse string   `json:"in_use,omitempty" enum:"warn,ask,deny" doc:"What to do if another agent holds one. The gateway's policy may be stricter"`

	Held    bool `json:"held,omitempty" doc:"The call waits for an approval in any case, so it claims nothing yet"`
	Cleared bool `json:"cleared,omitempty" doc:"The call has had its approvals, and goes ahead"`
}

// FileConflict holds back a FileEdit, since other agents hold files of it.
type FileConflict struct {
	Action string `json:"action" enum:"warn,ask,deny" doc:"What lets the call go ahead: a second try, an approval, or nothing"`
	Text   string `json:"text" doc:"Markdown: who holds what, and what the agent can do"`
	// Warning waits in the agent's inbox until MarkDelivered.
	Warning *Message `json:"warning,omitempty" doc:"Who holds what, as a message, unless the agent has had that before"`
}
