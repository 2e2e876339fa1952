package sessions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// JournalRef is the Ref of a thread on which a session tells its owner what it
// is doing. Prompts and tool calls never go there.
const JournalRef = "session"

const maxLastWords = 8000 // characters

func (t *Tracker) keepJournal(tx *store.Tx, s *session, agent relay.Agent, e Event) {
	if s.Journal == "" {
		s.Journal = relay.OpenThread(tx, agent, subject(agent), JournalRef)
		where := "in " + agent.Namespace
		if agent.Branch != "" {
			where += ", on branch " + agent.Branch
		}
		t.tellOwner(tx, agent, s.Journal, fmt.Sprintf("Working %s. Reply here to write to this session.", where))
	}
	if words := []rune(strings.TrimSpace(e.Text)); e.Type == Stop && len(words) > maxLastWords {
		t.tellOwner(tx, agent, s.Journal, string(words[:maxLastWords])+"\n\n… (the rest is in its terminal)")
	} else if e.Type == Stop && len(words) > 0 {
		t.tellOwner(tx, agent, s.Journal, string(words))
	}
}

func subject(session relay.Agent) string { return "Session " + session.Party().String() }

func (t *Tracker) tellOwner(tx *store.Tx, agent relay.Agent, thread relay.ThreadID, text string) {
	t.relay.Announce(tx, relay.Message{
		Thread: thread, Kind: relay.Text, From: agent.Party(), To: []relay.Recipient{{Party: relay.PartyOf(agent.Owner)}},
		Subject: subject(agent), Text: text,
	})
}

// SetTask records what the calling agent says it is working on.
func (t *Tracker) SetTask(tx *store.Tx, caller people.Caller, task string) relay.Agent {
	before, _ := relay.GetAgent(tx, relay.AgentID(caller.Agent))
	activity := before.Activity()
	activity.Task = task
	agent := relay.SetActivity(tx, before.ID, activity)
	if s, _ := sessions.Get(tx, agent.ID); s.Journal != "" && agent.Task != before.Task && agent.Task != "" {
		t.tellOwner(tx, agent, s.Journal, "Working on: "+agent.Task)
	}
	t.jobChanged(tx, agent)
	return agent
}

// isOpenJournal reports whether a session may yet write on a thread.
func isOpenJournal(tx *store.Tx, thread relay.Thread) bool {
	return thread.Ref == JournalRef && slices.ContainsFunc(thread.Members, func(member relay.Party) bool {
		s, _ := sessions.Get(tx, relay.AgentID(member.ID))
		return s.Journal == thread.ID
	})
}
