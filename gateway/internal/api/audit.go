package api

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
)

type auditInput struct {
	Paging

	Kind        string    `query:"kind" doc:"Such as request.approved, or request for all of those"`
	By          string    `query:"by" doc:"A person's name"`
	Agent       string    `query:"agent"`
	Request     string    `query:"request"`
	Since       time.Time `query:"since"`
	Until       time.Time `query:"until"`
	NewestFirst bool      `query:"newest_first"`
}

func (s *server) auditRoutes() {
	route(s, op{route: "GET /api/audit", id: "list-audit", summary: "List the audit trail, oldest first"}, s.listAudit)
	route(s, op{route: "GET /api/audit/head", id: "get-audit-head", summary: "Say where the audit trail ends"},
		func(ctx context.Context, c call, _ *struct{}) (head client.AuditHead, err error) {
			if err = c.caller.RequireAdmin("verify the audit trail"); err == nil {
				err = audit.Seal(ctx, s.Store)
			}
			if err != nil {
				return head, err
			}
			return store.Read(ctx, s.Store, func(tx *store.Tx) (client.AuditHead, error) { return client.AuditHead(audit.ExtentOf(tx).Last), nil })
		})
}

func (s *server) listAudit(ctx context.Context, c call, in *auditInput) (list client.List[client.AuditEntry], err error) {
	filter, err := c.caller.AuditFilter()
	if err != nil {
		return list, err
	}
	after, err := strconv.ParseUint("0"+in.Cursor, 10, 64)
	if err != nil {
		return list, fault.New(fault.Invalid, "invalid_cursor", "the cursor is not one that this list gave; start again without it")
	}
	filter.Kind, filter.By, filter.Request = strings.ToLower(in.Kind), strings.ToLower(in.By), string(approvals.ParseID(in.Request))
	filter.Since, filter.Until = in.Since, in.Until
	_ = audit.Seal(ctx, s.Store) // a store that is full can still show what it has sealed
	return store.Read(ctx, s.Store, func(tx *store.Tx) (list client.List[client.AuditEntry], err error) {
		if filter.Agent = in.Agent; in.Agent != "" && uuid.Validate(in.Agent) != nil { // an id may outlive its agent
			agent, err := s.Relay.FindAgent(tx, in.Agent)
			if filter.Agent = string(agent.ID); err != nil {
				return list, err
			}
		}
		read := audit.List
		if in.NewestFirst {
			read = audit.Latest
		}
		found, next := read(tx, filter, after, in.Limit)
		if list.Items = mapped(found, func(e audit.Entry) client.AuditEntry { return client.AuditEntry(e) }); next > 0 {
			list.Next = strconv.FormatUint(next, 10)
		}
		return list, nil
	})
}
