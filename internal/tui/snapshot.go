package tui

import (
	"cmp"
	"context"
	"slices"

	"github.com/coordigent/coordigent/client"
)

const (
	pageSize     = 500
	keptMessages = 100
)

// Snapshot is what the caller may see of a gateway at one time.
type Snapshot struct {
	Me        client.Identity   `json:"me"`
	Approvals []client.Approval `json:"approvals"` // pending: the caller's to decide first, then oldest first
	Agents    []client.Agent    `json:"agents"`    // live, by namespace and name
	Messages  []client.Message  `json:"messages"`  // the latest, newest first
}

// Load reads a snapshot.
func Load(ctx context.Context, c *client.Client) (s Snapshot, err error) {
	if s.Me, err = c.Me(ctx); err != nil {
		return s, err
	}
	s.Approvals, err = all(func(p client.Page) (client.List[client.Approval], error) { return c.Approvals(ctx, client.Pending, p) })
	if err != nil {
		return s, err
	}
	slices.SortStableFunc(s.Approvals, func(a, b client.Approval) int {
		return cmp.Or(cmp.Compare(s.rank(a), s.rank(b)), a.CreatedAt.Compare(b.CreatedAt))
	})
	s.Agents, err = all(func(p client.Page) (client.List[client.Agent], error) { return c.Agents(ctx, client.AgentFilter{}, p) })
	if err != nil {
		return s, err
	}
	latest, err := c.Messages(ctx, "", client.Page{Limit: keptMessages})
	s.Messages = append([]client.Message{}, latest.Items...)
	return s, err
}

func (s Snapshot) needsMe(r client.Approval) bool { return slices.Contains(r.Awaiting, s.Me.Person) }

func (s Snapshot) rank(r client.Approval) int {
	if s.needsMe(r) {
		return 0
	}
	return 1
}

func all[T any](read func(client.Page) (client.List[T], error)) ([]T, error) {
	items := []T{}
	for page := (client.Page{Limit: pageSize}); ; {
		list, err := read(page)
		items, page.Cursor = append(items, list.Items...), list.Next
		if err != nil || list.Next == "" {
			return items, err
		}
	}
}
