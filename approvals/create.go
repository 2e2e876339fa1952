package approvals

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// How long a request may stay pending. The default is a day, since people sleep.
const (
	DefaultLife = 24 * time.Hour
	MaxLife     = 30 * 24 * time.Hour
)

const (
	idLength   = 8
	maxScripts = 100
	maxProse   = 20_000 // characters of a detail or a note
	refPrefix  = "approval:"

	owner    = "owner"
	everyone = "everyone"
)

// Spec is what a caller asks for.
type Spec struct {
	Title     string
	Detail    string
	Action    Action
	Life      time.Duration // 0 for DefaultLife
	Approvers []string      // people's names, "owner" or "everyone"
	Quorum    int           // 0 or 1
	// Key makes asking again return the same request. It belongs to the owner.
	Key string
	// Namespace is that of the agent made for a caller who is not one.
	Namespace string

	call Call // set by Clear
}

// keyUse is the request that a key was first used for.
type keyUse struct {
	Request ID     `json:"request"`
	Terms   string `json:"terms"`
}

const keys = store.Table[string, keyUse]("approval-key")

// Create stores a new pending request, or returns the one with the same key.
func (s *Service) Create(tx *store.Tx, caller people.Caller, spec Spec) (Request, error) {
	spec.Title = strings.Join(strings.Fields(spec.Title), " ")
	if err := spec.check(); err != nil {
		return Request{}, err
	}
	approvers, err := s.approvers(tx, caller.Person, spec.Approvers)
	if err != nil {
		return Request{}, err
	}
	key, terms := string(caller.Person.ID)+"/"+digest(spec.Key), spec.terms(caller, approvers)
	if spec.Key != "" {
		if use, ok := keys.Get(tx, key); ok {
			return repeat(tx, use, terms)
		}
	}

	r := Request{
		ID: newID(tx), Status: Pending, Owner: caller.Person.Ref(), OwnAgent: caller.Agent == "", Key: spec.Key,
		Title: spec.Title, Detail: spec.Detail, Action: spec.Action, Call: spec.call, Approvers: approvers,
		CreatedAt: tx.Now(), ExpiresAt: tx.Now().Add(cmp.Or(spec.Life, DefaultLife)),
	}
	agent, err := asker(tx, caller, r.ID, spec)
	if err != nil {
		return Request{}, err
	}
	r.Agent, r.Thread = agent.Party(), relay.OpenThread(tx, agent, r.Title, refPrefix+string(r.ID))
	if spec.Key != "" {
		keys.Put(tx, key, keyUse{r.ID, terms})
		retention.Attach(tx, r.ID.Key(), keys.Key(key))
	}
	if r.Call.Prompt && !r.Call.Unshown && s.config.AwayAfter > 0 {
		r.ShowAt = tx.Now().Add(s.config.AwayAfter)
		deadlines.Set(tx, r.ShowAt, string(r.ID))
	}
	deadlines.Set(tx, r.ExpiresAt, string(r.ID))
	return s.save(tx, r), nil
}

func newID(tx *store.Tx) ID {
	for {
		if id := ID(shortid.New(idLength)); !requests.Has(tx, id) {
			return id
		}
	}
}

func asker(tx *store.Tx, caller people.Caller, id ID, spec Spec) (relay.Agent, error) {
	if caller.Agent == "" {
		return relay.StartJob(tx, caller.Person, relay.NewAgent{Name: "job-" + string(id), Namespace: spec.Namespace, Dir: spec.Action.Dir})
	}
	agent, _ := relay.GetAgent(tx, relay.AgentID(caller.Agent))
	return agent, agent.RequireLive()
}

// terms sums up what must be the same when a key is used again. The approvers
// are part of it, or asking first with lax ones would get round strict ones.
func (spec Spec) terms(caller people.Caller, approvers Approvers) string {
	parts := []string{caller.Agent, spec.Action.Digest()}
	if spec.Action.Text == "" {
		parts = append(parts, spec.Title, spec.Detail) // all that says what is asked
	}
	if approvers.Everyone {
		parts = append(parts, everyone)
	}
	for _, p := range approvers.People {
		parts = append(parts, string(p.ID))
	}
	return digest(parts...)
}

func repeat(tx *store.Tx, use keyUse, terms string) (Request, error) {
	if use.Terms != terms {
		return Request{}, fault.New(fault.Conflict, "key_reused",
			"that key belongs to request %s, which has a different action, folder, script content, agent or approvers; use a new key", use.Request)
	}
	r, _ := requests.Get(tx, use.Request)
	return r, nil
}

func (s *Service) approvers(tx *store.Tx, agentOwner people.Person, names []string) (Approvers, error) {
	if len(names) == 0 {
		names = s.config.DefaultApprovers
	}
	var a Approvers
	for _, name := range names {
		person := agentOwner
		switch strings.ToLower(strings.TrimSpace(name)) {
		case everyone:
			a.Everyone = true
			continue
		case owner:
		default:
			var err error
			if person, err = people.Find(tx, name); err != nil {
				return Approvers{}, err
			}
		}
		a.People = append(a.People, person.Ref())
	}
	if a.Everyone {
		return Approvers{Everyone: true}, nil
	}
	slices.SortFunc(a.People, func(p, q people.Ref) int { return strings.Compare(p.Name, q.Name) })
	a.People = slices.Compact(a.People)
	return a, nil
}

func (spec Spec) check() error {
	switch {
	case spec.Title == "":
		return fault.New(fault.Invalid, "title_required", "a request needs a title, which tells the approver what it is for")
	case spec.Life < 0 || spec.Life > MaxLife:
		return fault.New(fault.Invalid, "invalid_expiry", "a request must expire in the future, and within 30 days")
	case strings.TrimSpace(spec.Action.Text) == "" && (spec.Action.Text != "" || len(spec.Action.Scripts) > 0):
		return fault.New(fault.Invalid, "action_required", "the action is blank, so the card could not show what it grants; say what will be done")
	case len(spec.Action.Scripts) > maxScripts:
		return fault.New(fault.Invalid, "too_long", "the action names %d scripts and the limit is %d", len(spec.Action.Scripts), maxScripts)
	}
	for _, field := range []struct {
		name, text string
		limit      int
	}{
		{"title", spec.Title, 200},
		{"detail", spec.Detail, maxProse},
		{"action", spec.Action.Text, 200_000},
		{"folder", spec.Action.Dir, 4096},
		{"key", spec.Key, 255},
		{"list of choices", strings.Join(spec.call.Choices, ""), 3000},
	} {
		if err := checkLength(field.name, field.text, field.limit); err != nil {
			return err
		}
	}
	return checkQuorum(spec.Quorum)
}

func checkQuorum(n int) error {
	if n < 0 || n > 1 {
		return fault.New(fault.Invalid, "quorum_unsupported", "a quorum of %d is not supported: any one approver decides. Leave the quorum out", n)
	}
	return nil
}

func checkLength(name, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return fault.New(fault.Invalid, "too_long", "the %s has %d characters and the limit is %d; shorten it", name, n, limit)
	}
	return nil
}

// UnknownDefaultApprover returns a name among the default approvers that is
// nobody's, if there is one.
func (s *Service) UnknownDefaultApprover(tx *store.Tx) (string, bool) {
	for _, name := range s.config.DefaultApprovers {
		if _, err := s.approvers(tx, people.Person{}, []string{name}); err != nil {
			return name, true
		}
	}
	return "", false
}
