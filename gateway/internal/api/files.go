package api

import (
	"cmp"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/claims"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
	"github.com/coordigent/coordigent/relay"
)

type listFilesInput struct {
	// Not Paging, since a cursor here holds a path.
	Cursor string `query:"cursor" maxLength:"1200" doc:"The next of the page before"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`

	Namespace string `query:"namespace" doc:"Default: an agent's own, and for a person all"`
	Agent     string `query:"agent"`
	Path      string `query:"path" doc:"Claims that cover this path or glob, or lie within it, on one page"`
}

func (s *server) fileRoutes() {
	query(s, op{route: "GET /api/files", id: "list-files", summary: "List the files that agents hold"},
		func(tx *store.Tx, caller people.Caller, in *listFilesInput) (client.List[client.FileClaim], error) {
			filter := claims.Filter{Namespace: in.Namespace, Agent: in.Agent, Path: in.Path}
			list, err := s.Claims.List(tx, caller, filter, relay.Page{Cursor: in.Cursor, Limit: in.Limit})
			return listOf(list, claimView(tx)), err
		})

	change(s, op{route: "POST /api/files/claim", id: "claim-files", summary: "Claim files for the calling agent"},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body client.NewFileClaim }) (client.ClaimedFiles, error) {
			life, err := parseDuration("expires_in", cmp.Or(in.Body.ExpiresIn, claims.DefaultLife.String()))
			if err != nil {
				return client.ClaimedFiles{}, err
			}
			taken, others, err := claims.Take(tx, caller, claims.Wish{Paths: in.Body.Paths, Note: in.Body.Note, For: life})
			return client.ClaimedFiles{Claimed: mapped(taken, claimView(tx)), Others: mapped(others, claimView(tx))}, err
		})

	change(s, op{route: "POST /api/files/release", id: "release-files", summary: "End claims of the calling agent"},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body wire.FileRelease }) (client.List[client.FileClaim], error) {
			released, err := claims.Release(tx, caller, in.Body.Paths)
			return client.List[client.FileClaim]{Items: mapped(released, claimView(tx))}, err
		})
}

func claimView(tx *store.Tx) func(claims.Claim) client.FileClaim {
	return func(c claims.Claim) client.FileClaim {
		holder, _ := relay.GetAgent(tx, c.Agent)
		return client.FileClaim{
			Path: c.Path, Namespace: holder.Namespace, Agent: holder.Name, AgentID: string(c.Agent), Owner: holder.Owner.Name,
			Branch: holder.Branch, Task: holder.Task, ByHand: c.ByHand, Note: c.Note, Since: c.Since, ExpiresAt: c.Until,
		}
	}
}

func (s *server) editOf(e client.SessionEvent) claims.Edit {
	if e.Edit == nil {
		return claims.Edit{}
	}
	return claims.Edit{
		Call: e.Call, Repo: e.Edit.Repo, Paths: e.Edit.Paths, Held: e.Edit.Held, Cleared: e.Edit.Cleared,
		InUse: s.Approvals.Policy().InUse.Stricter(policy.InUse(e.Edit.InUse)),
	}
}

func conflictView(tx *store.Tx, c claims.Conflict) *client.FileConflict {
	if c.Action == "" {
		return nil
	}
	view := &client.FileConflict{Action: string(c.Action), Text: c.Text}
	if c.Warning.ID != "" {
		view.Warning = new(messageView(tx)(c.Warning))
	}
	return view
}
