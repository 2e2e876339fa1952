package approvals_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
)

var no = approvals.Decision{}

// team is a desk with two more people, the group sre of bob and carol, and a home.
type team struct {
	*desk

	carol, dave people.Caller
	home        string
}

func inTeam(t *testing.T, config approvals.Config, story func(*testing.T, team)) {
	config.DecideFrom, config.Home, config.Groups = people.Anywhere, t.TempDir(), map[string][]string{"sre": {"bob", "carol"}}
	if config.DefaultApprovers == nil {
		config.DefaultApprovers = []string{"owner"}
	}
	atDeskWith(t, config, func(t *testing.T, d *desk) {
		m := team{desk: d, carol: d.bob, dave: d.bob, home: config.Home}
		m.keep("alice bob carol dave")
		m.update(func(tx *store.Tx) {
			m.carol.Person, _ = people.Named(tx, "carol")
			m.dave.Person, _ = people.Named(tx, "dave")
		})
		story(t, m)
	})
}

// keep removes everybody but the named.
func (m team) keep(names string) {
	var roster []people.Listed
	for name := range strings.FieldsSeq(names) {
		roster = append(roster, people.Listed{Name: name})
	}
	m.update(func(tx *store.Tx) { people.NewTeam(people.Anywhere).Sync(tx, roster, "") })
}

func (m team) policy(text string) {
	if err := os.WriteFile(filepath.Join(m.home, policy.HomeFile), []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

// asks has the agent ask for the migration on the given terms.
func (m team) asks(code string, spec approvals.Spec) approvals.Request {
	m.t.Helper()
	spec.Title, spec.Action = "Migrate", migration
	return m.create(code, m.agent, spec)
}

// votes has each person approve, after which the request must have the status.
func (m team) votes(r approvals.Request, status approvals.Status, voters ...people.Caller) approvals.Request {
	m.t.Helper()
	for _, voter := range voters {
		m.decide("", voter, r, yes)
	}
	return m.expect(r, status)
}

// tries has the agent try the migration as a tool call, and returns what it waits for.
func (m team) tries(wantCleared bool, requirements ...approvals.Requirement) []approvals.Request {
	m.t.Helper()
	return m.clear(wantCleared, approvals.Attempt{Call: approvals.Call{Key: "call"}, Secret: rand.Text(), Requirements: requirements})
}

func (m team) clear(wantCleared bool, a approvals.Attempt) (list []approvals.Request) {
	m.t.Helper()
	a.Title, a.Action = "Migrate", migration
	var cleared bool
	m.do("", func(tx *store.Tx) (_ approvals.Request, err error) {
		cleared, list, err = m.service.Clear(tx, m.agent, a)
		return approvals.Request{}, err
	})
	if cleared != wantCleared {
		m.t.Fatalf("cleared is %t, want %t", cleared, wantCleared)
	}
	return list
}

func names(list string) []string { return strings.Fields(list) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
