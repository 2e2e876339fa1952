package claims

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	// renewal is how much an edit must add to a claim for that to be written.
	renewal = 2 * time.Minute
	// told marks that an editor knows of one claim on one file.
	told     = store.Table[string, bool]("claim-told")
	toldLife = maxLife
)

// Edit is a tool call that would change files.
type Edit struct {
	Call  string
	Repo  string
	Paths []string
	InUse policy.InUse
	// Held says that the call waits for an approval in any case, so it claims nothing
	// yet. Cleared says that it has had all that it needed.
	Held, Cleared bool
}

// Conflict is what holds an edit back. Its Action is empty if nothing does.
type Conflict struct {
	Action policy.InUse
	Text   string // who holds what, and what the agent can do
	// Warning says who holds what, and is zero if the agent has been told before.
	Warning relay.Message
}

// clash is another agent's claim on a file that is to be edited.
type clash struct {
	Claim

	file string
}

func (c clash) mark(editor relay.AgentID) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendln(nil, editor, c.Agent, c.Since.UnixMilli(), c.file)))
}

// BeforeEdit warns of the claims that an edit runs into, and claims its files
// unless that keeps it from going ahead. If it is no news, it writes nothing.
func (s *Service) BeforeEdit(tx *store.Tx, editor relay.Agent, e Edit) Conflict {
	files := e.files()
	var keys []string
	for _, file := range files {
		keys = append(keys, above(editor.Namespace, file)...)
	}
	prefetch(tx, keys)

	var clashes []clash
	for _, file := range files {
		clashes = append(clashes, clashesOn(tx, editor, e.Repo, file)...)
	}
	news := slices.DeleteFunc(slices.Clone(clashes), func(c clash) bool { return told.Has(tx, c.mark(editor.ID)) })
	var conflict Conflict
	switch {
	case e.Cleared:
	case e.InUse.Insists() && len(clashes) > 0:
		conflict = Conflict{Action: e.InUse, Text: whoHolds(tx, clashes) + consequence(e.InUse)}
	case len(news) > 0:
		conflict = Conflict{Action: policy.WarnInUse, Text: whoHolds(tx, news) + consequence(policy.WarnInUse)}
	}
	if len(news) > 0 {
		conflict.Warning = s.tell(tx, editor, conflict.Action, news)
	}
	if e.Cleared || !e.Held && conflict.Action == "" {
		s.take(tx, editor, e, files, clashes)
	}
	return conflict
}

// files leaves out what cannot be claimed, which must never stop an edit.
func (e Edit) files() (files []string) {
	for _, path := range e.Paths {
		if file, err := clean(path); err == nil && file != everything {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// clashesOn returns each other agent's first claim on a file, if that has
// precedence. None has over an agent that is at work on the file already.
func clashesOn(tx *store.Tx, editor relay.Agent, repo, file string) (clashes []clash) {
	claims := covering(tx, editor.Namespace, repo, file)
	if slices.ContainsFunc(claims, func(c Claim) bool { return c.Agent == editor.ID && c.Path == file && c.Edit != "" }) {
		return nil
	}
	for _, c := range claims {
		if c.Agent == editor.ID {
			break
		}
		if !slices.ContainsFunc(clashes, func(other clash) bool { return other.Agent == c.Agent }) {
			clashes = append(clashes, clash{c, file})
		}
	}
	return clashes
}

// byHolder groups clashes, in the order in which their agents first appear.
func byHolder(tx *store.Tx, clashes []clash) (holders []relay.Agent, theirs map[relay.AgentID][]clash) {
	theirs = map[relay.AgentID][]clash{}
	for _, c := range clashes {
		if theirs[c.Agent] == nil {
			holder, _ := relay.GetAgent(tx, c.Agent)
			holders = append(holders, holder)
		}
		theirs[c.Agent] = append(theirs[c.Agent], c)
	}
	return holders, theirs
}

// tell writes to the editor and to each holder, on one thread. The editor's message
// says nothing of what became of its edit: if it is read as mail, the edit may have
// been approved since, or gone ahead without an answer.
func (s *Service) tell(tx *store.Tx, editor relay.Agent, action policy.InUse, news []clash) relay.Message {
	for _, c := range news {
		told.Put(tx, c.mark(editor.ID), true)
		timers.Forget(tx, told.Key(c.mark(editor.ID)), toldLife)
	}
	m := s.relay.Advise(tx, relay.Advice{To: []relay.Agent{editor}, Subject: subject(news), Text: whoHolds(tx, news) + advice})
	holders, theirs := byHolder(tx, news)
	for _, holder := range holders {
		clashes := theirs[holder.ID]
		s.relay.Advise(tx, relay.Advice{Thread: m.Thread, To: []relay.Agent{holder}, Subject: subject(clashes), Text: headsUp(editor, clashes, action)})
	}
	return m
}

// take claims the files of an edit, or renews their claims.
func (s *Service) take(tx *store.Tx, editor relay.Agent, e Edit, files []string, clashes []clash) {
	until, added := tx.Now().Add(quietTime), 0
	for _, file := range files {
		c, had := find(tx, editor.Namespace, editor.ID, file)
		switch {
		case !had && count(tx, editor.ID)+added >= maxPerAgent:
			continue
		case !had || c.lapsed(tx):
			c = Claim{Agent: editor.ID, Path: file, Repo: e.Repo, Since: after(tx, covering(tx, editor.Namespace, e.Repo, file))}
			added++
		case c.Edit != "" && until.Sub(c.Until) < renewal:
			continue
		}
		if c.Edit == "" {
			c.Edit = "call " + e.Call
		}
		if until.After(c.Until) {
			c.Until = until
		}
		save(tx, editor, c)
	}
	if added > 0 {
		changed(tx, editor)
	}
	holders, _ := byHolder(tx, clashes)
	for _, holder := range holders {
		for _, observe := range s.onShare {
			observe(tx, editor, holder, files)
		}
	}
}

// EditFailed ends the claims that an edit made, since it has changed nothing.
func EditFailed(tx *store.Tx, editor relay.Agent, e Edit) {
	end(tx, editor, held(tx, editor, e.files()), func(c Claim) bool { return !c.ByHand && c.Edit == "call "+e.Call })
}
