package client

import (
	"context"
	"net/http"
)

// Access says whether one namespace's agents may write to another's. It holds
// in one direction, and "*" stands for any namespace.
type Access struct {
	Source string `json:"sourceNamespace"`
	Target string `json:"targetNamespace"`
	Action string `json:"action" enum:"allow,ask,deny" doc:"ask lets only questions through"`
}

// AccessRule is a rule in force. The highest priority that matches decides.
type AccessRule struct {
	Access

	Priority int    `json:"priority"`
	Note     string `json:"note" doc:"What a built-in rule means, or who set an explicit one"`
	BuiltIn  bool   `json:"built_in,omitempty"`
}

// SetAccess stores a rule. Only the admin can.
func (c *Client) SetAccess(ctx context.Context, a Access) (Access, error) {
	return call[Access](ctx, c, request{method: http.MethodPut, path: "/api/mesh/topology/access", body: a})
}

// AccessRules lists the rules in force, highest priority first.
func (c *Client) AccessRules(ctx context.Context) (List[AccessRule], error) {
	return get[List[AccessRule]](ctx, c, "/api/mesh/topology/access", nil)
}

// Topology is some of the namespaces that have live agents, and who among them may
// reach whom.
type Topology struct {
	Namespaces []Namespace `json:"namespaces" nullable:"false"`
	Links      []Access    `json:"links" nullable:"false" doc:"Each way that the rules leave open between two of these: allow or ask"`
	Next       string      `json:"next,omitempty"`
}

// Namespace is a project, whose agents all reach each other.
type Namespace struct {
	Name   string `json:"name"`
	Agents int    `json:"agents" doc:"How many are live"`
}

// Topology lists namespaces by name, at most 50 to a page.
func (c *Client) Topology(ctx context.Context, page Page) (Topology, error) {
	return get[Topology](ctx, c, "/api/mesh/topology", page.query())
}

// Wakers are those who can wake an agent, beside its owner.
type Wakers struct {
	People []string `json:"people" nullable:"false"`
}

// Wakers lists who else can wake an agent of the caller's, or "all" of them.
func (c *Client) Wakers(ctx context.Context, agent string) (Wakers, error) {
	return get[Wakers](ctx, c, path("/api/agents/%s/wakers", agent), nil)
}

// AddWaker lets a person and their agents wake an agent of the caller's, or "all".
func (c *Client) AddWaker(ctx context.Context, agent, person string) (Wakers, error) {
	return call[Wakers](ctx, c, request{method: http.MethodPut, path: path("/api/agents/%s", agent) + path("/wakers/%s", person)})
}

// RemoveWaker undoes AddWaker.
func (c *Client) RemoveWaker(ctx context.Context, agent, person string) (Wakers, error) {
	return call[Wakers](ctx, c, request{method: http.MethodDelete, path: path("/api/agents/%s", agent) + path("/wakers/%s", person)})
}
