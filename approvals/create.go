package approvals

import (
	"cmp"
	"fmt"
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
	// nearLimit is how close to the limit on pending requests their count begins to
	// be checked at the commit. Further off, requests made at once do not contend.
	nearLimit = 100
)

// Spec is what a caller asks for.
type Spec struct {
	Title  string
	Detail string
	Action Action
	Life   time.Duration // 0 for DefaultLife

	// These are as in a Requirement.
	Approvers, EscalateTo      []string
	Quorum                     int
	NotOwner                   bool
	RemindEvery, EscalateAfter time.Duration

	// Key makes asking again return the same request. It belongs to the owner.
	Key string
	// Namespace is that of the agent made for a caller who is not one.
	Namespace string

	rule string // set by Create
	call Call   // set by Clear and Ask
}

// keyUse is the request that a key was first used for.
type keyUse struct {
	Request ID     `json:"request"`
	Terms   string `json:"terms"`
}

const keys = store.Table[string, keyUse]("approval-key")

// Create stores a new pending request, or returns the one with the same key. The
// gateway's policy adds to what it needs, or refuses it.
func (s *Service) Create(tx *store.Tx, caller people.Caller, spec Spec) (Request, error) {
	if err := spec.check(); err != nil {
		return Request{}, err
	}
	asked := spec.requirement()
	own, err := s.resolve(tx, caller.Person, asked)
	if err != nil {
		return Request{}, err
	}
	key, terms := string(caller.Person.ID)+"/"+digest(spec.Key), spec.terms(caller, own.Approvers)
	if spec.Key != "" {
		if use, ok := keys.Get(tx, key); ok {
			return repeat(tx, use, terms)
		}
	}
	rules, err := s.ruling(tx, caller, spec.Action, spec.call)
	if err != nil {
		return Request{}, spec.refused(tx, caller, err)
	}
	for _, rule := range rules {
		spec.rule = strings.TrimPrefix(spec.rule+"; "+rule.Reason, "; ")
	}
	asked.RemindEvery = 0 // open falls back on it if no rule has a pace
	demands, err := s.demands(tx, caller.Person, combine(rules, asked))
	if err != nil {
		return Request{}, err
	}
	r, err := s.open(tx, caller, spec, demands...)
	if err == nil && spec.Key != "" {
		keys.Put(tx, key, keyUse{r.ID, terms})
		retention.Attach(tx, r.ID.Key(), keys.Key(key))
	}
	return r, err
}

func (spec Spec) requirement() Requirement {
	return Requirement{
		Approvers: spec.Approvers, Quorum: spec.Quorum, NotOwner: spec.NotOwner, Expires: spec.Life,
		RemindEvery: spec.RemindEvery, EscalateAfter: spec.EscalateAfter, EscalateTo: spec.EscalateTo,
	}
}

// open stores a request that has the given demands. Of spec's own terms it reads
// only the times, and the earliest deadline that anyone has set holds.
func (s *Service) open(tx *store.Tx, caller people.Caller, spec Spec, demands ...demand) (Request, error) {
	if err := s.checkRoom(tx, caller); err != nil {
		return Request{}, err
	}
	r := Request{
		ID: newID(tx), Status: Pending, Owner: caller.Person.Ref(), OwnAgent: caller.Agent == "", Key: spec.Key,
		Title: spec.Title, Detail: spec.Detail, Rule: spec.rule, Action: spec.Action, Call: spec.call, CreatedAt: tx.Now(),
	}
	life, every := spec.Life, time.Duration(0)
	for _, d := range demands {
		if !slices.ContainsFunc(r.Needs, func(n Need) bool { return n.implies(d.Need) }) {
			r.Needs, r.Approvers = append(r.Needs, d.Need), r.Approvers.with(d.Approvers)
		}
		if d.asked.Channel != "" && !slices.Contains(r.Channels, d.asked.Channel) {
			r.Channels = append(r.Channels, d.asked.Channel)
		}
		if life == 0 || d.asked.Expires != 0 && d.asked.Expires < life {
			life = d.asked.Expires
		}
		every = cmp.Or(every, d.asked.RemindEvery)
	}
	r.ExpiresAt, r.Reminders.Every = tx.Now().Add(cmp.Or(life, DefaultLife)), max(cmp.Or(every, spec.RemindEvery, s.config.RemindEvery), 0)
	agent, err := asker(tx, caller, r.ID, spec)
	if err != nil {
		return Request{}, err
	}
	r.Agent, r.Thread = agent.Party(), relay.OpenThread(tx, agent, r.Title, refPrefix+string(r.ID))
	if _, has := s.config.Channels[agent.Namespace]; has && len(r.Channels) == 0 {
		r.Channels = []string{agent.Namespace}
	}
	if r.Call.Prompt && !r.Call.Unshown && s.config.AwayAfter > 0 {
		r.ShowAt = tx.Now().Add(s.config.AwayAfter)
	}
	r.schedule(tx)
	return s.save(tx, r), nil
}

// checkRoom refuses a caller that has as many requests pending as it may.
func (s *Service) checkRoom(tx *store.Tx, caller people.Caller) error {
	index, who, limit := pendings.Of(caller.Agent), "this agent has", s.config.MaxPending
	if caller.Agent == "" {
		index, who = pendingJobs.Of(string(caller.Person.ID)), caller.Person.Name+"'s scripts have"
	}
	one := store.Span{Limit: 1}
	if limit == 0 || index.Peek(tx, one).Total < limit-nearLimit || index.Range(tx, one).Total < limit {
		return nil
	}
	return fault.New(fault.Conflict, "too_many_pending",
		"%s the limit of %d requests pending (COORD_MAX_PENDING); wait for a decision, or withdraw one with `coord approval cancel`", who, limit)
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

// terms sums up what must be the same when a key is used again. Who must agree
// is part of it, or asking first with lax ones would get round strict ones.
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
	if spec.Quorum > 1 || spec.NotOwner || len(spec.EscalateTo) > 0 || spec.EscalateAfter != 0 || spec.call.Question {
		parts = append(parts, fmt.Sprintf("%d %t %q %d %t %q", max(spec.Quorum, 1), spec.NotOwner,
			slices.Sorted(slices.Values(spec.EscalateTo)), spec.EscalateAfter, spec.call.Question, spec.call.Choices))
	}
	return digest(parts...)
}

func repeat(tx *store.Tx, use keyUse, terms string) (Request, error) {
	if use.Terms != terms {
		return Request{}, fault.New(fault.Conflict, "key_reused",
			"that key belongs to request %s, which has a different action, folder, script content, agent, approvers, quorum or escalation; use a new key", use.Request)
	}
	r, _ := requests.Get(tx, use.Request)
	return r, nil
}

// check also puts the title on one line.
func (spec *Spec) check() error {
	switch spec.Title = strings.Join(strings.Fields(spec.Title), " "); {
	case spec.Title == "":
		return fault.New(fault.Invalid, "title_required", "a request needs a title, which tells the approver what it is for")
	case spec.EscalateAfter > 0 && spec.EscalateAfter >= cmp.Or(spec.Life, DefaultLife):
		return fault.New(fault.Invalid, "invalid_escalation", "the request would expire before it escalates; escalate sooner, or give it longer")
	case strings.TrimSpace(spec.Action.Text) == "" && (spec.Action.Text != "" || len(spec.Action.Scripts) > 0):
		return fault.New(fault.Invalid, "action_required", "the action is blank, so the card could not show what it grants; say what will be done")
	case len(spec.Action.Scripts) > maxScripts:
		return fault.New(fault.Invalid, "too_long", "the action names %d scripts and the limit is %d", len(spec.Action.Scripts), maxScripts)
	}
	for _, field := range []struct {
		name, text string
		limit      int
	}{
		{"title", spec.Title, maxTitle},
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
	return checkTerms(spec.requirement())
}

func checkLength(name, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return fault.New(fault.Invalid, "too_long", "the %s has %d characters and the limit is %d; shorten it", name, n, limit)
	}
	return nil
}
