package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/coordigent/coordigent/internal/wire"
)

// Discovery is what the last scan found in the folders given to `coord serve --dir`.
// Only the admin may see it or act on it.
type Discovery struct {
	Folders    []string    `json:"folders" nullable:"false" doc:"Those given to coord serve --dir; no other can be reached"`
	Candidates []Candidate `json:"candidates" nullable:"false"`
	Denied     []string    `json:"denied" nullable:"false" doc:"Folders that scans leave out, with all that is under them"`
}

// Candidate is a project's folder, and the agent that approving it would make.
type Candidate struct {
	Name         string `json:"name"`
	Namespace    string `json:"namespace"`
	Client       string `json:"client,omitempty" doc:"Without one, the agent is a mailbox that nothing wakes"`
	Dir          string `json:"dir"`
	Status       string `json:"status" doc:"new, registered or broken"`
	Problem      string `json:"problem,omitempty" doc:"Why it is broken"`
	Persona      string `json:"persona,omitempty" doc:"From the project's agent.json; it becomes the agent's soul.md"`
	OwnNamespace bool   `json:"namespace_from_manifest,omitempty" doc:"The project's agent.json chose the namespace"`
	Digest       string `json:"digest,omitempty" doc:"Changes with anything that approving it would register"`
}

// Discovery returns what the last scan found, and walks no folder.
func (c *Client) Discovery(ctx context.Context) (Discovery, error) {
	return get[Discovery](ctx, c, "/api/mesh/discovery", nil)
}

// Scan looks through the gateway's folders again.
func (c *Client) Scan(ctx context.Context) (Discovery, error) {
	return post[Discovery](ctx, c, "/api/mesh/discovery/scan", nil)
}

// ApproveCandidate registers a folder's agent as the last scan listed it, and
// lets the runner on the gateway's machine start it.
func (c *Client) ApproveCandidate(ctx context.Context, dir string) (Agent, error) {
	return c.ApproveCandidateAsSeen(ctx, dir, "")
}

// ApproveCandidateAsSeen is ApproveCandidate for the [Candidate] that had this digest.
// If a scan has changed it since, that fails with the code candidate_changed.
func (c *Client) ApproveCandidateAsSeen(ctx context.Context, dir, digest string) (Agent, error) {
	body := wire.CandidateApproval{CandidateDir: wire.CandidateDir{Dir: dir}, Digest: digest}
	return call[Agent](ctx, c, request{method: http.MethodPut, path: "/api/mesh/discovery/approval", body: body})
}

// DenyCandidate leaves a folder, and all that is under it, out of later scans.
func (c *Client) DenyCandidate(ctx context.Context, dir string) error {
	_, err := call[wire.CandidateDir](ctx, c, request{method: http.MethodPut, path: "/api/mesh/discovery/denial", body: wire.CandidateDir{Dir: dir}})
	return err
}

// UndoDenial takes a denial back.
func (c *Client) UndoDenial(ctx context.Context, dir string) error {
	_, err := call[wire.CandidateDir](ctx, c, request{method: http.MethodDelete, path: "/api/mesh/discovery/denial", query: url.Values{"dir": {dir}}})
	return err
}
