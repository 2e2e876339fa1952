package client

import (
	"context"
	"strconv"
	"time"
)

// AuditEntry is one line of the audit trail.
type AuditEntry struct {
	Agent   string            `json:"agent,omitempty" doc:"The id of the agent that acted, or is concerned"`
	At      time.Time         `json:"at"`
	By      string            `json:"by,omitempty" doc:"The person who acted, by name at the time"`
	ByID    string            `json:"by_id,omitempty"`
	Detail  map[string]string `json:"detail,omitempty"`
	Hash    string            `json:"hash,omitempty" doc:"SHA-256 of the entry without this field, as compact JSON with sorted keys"`
	Kind    string            `json:"kind" example:"request.approved"`
	OwnerID string            `json:"owner_id,omitempty" doc:"The id of the person concerned"`
	Prev    string            `json:"prev,omitempty" doc:"The hash of the entry before"`
	Request string            `json:"request,omitempty"`
	Seq     uint64            `json:"seq"`
	Via     string            `json:"via,omitempty"`
}

// AuditFilter selects entries. Its zero value selects all.
type AuditFilter struct {
	Kind    string // such as "request.approved", or "request" for all of those
	By      string // a person's name
	Agent   string
	Request string
	Since   time.Time
	Until   time.Time

	NewestFirst bool
}

// AuditHead is the latest entry of the audit trail. It is zero if there is none.
type AuditHead struct {
	Seq  uint64 `json:"seq"`
	Hash string `json:"hash"`
}

// Audit lists entries, by default oldest first: for the admin all, and for anyone
// else what they did and what concerns their agents. A page may be empty and yet
// have a Next.
func (c *Client) Audit(ctx context.Context, f AuditFilter, page Page) (List[AuditEntry], error) {
	moment := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.Format(time.RFC3339Nano)
	}
	query := page.query("kind", f.Kind, "by", f.By, "agent", f.Agent, "request", f.Request, "since", moment(f.Since), "until", moment(f.Until),
		"newest_first", strconv.FormatBool(f.NewestFirst))
	return get[List[AuditEntry]](ctx, c, "/api/audit", query)
}

// AuditHead tells the admin where the trail ends.
func (c *Client) AuditHead(ctx context.Context) (AuditHead, error) {
	return get[AuditHead](ctx, c, "/api/audit/head", nil)
}
