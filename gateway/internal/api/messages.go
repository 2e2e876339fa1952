package api

import (
	"net/http"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
	"github.com/coordigent/coordigent/relay"
)

// IDPath is the part of a request that names a thing by its id.
type IDPath struct {
	ID string `path:"id"`
}

type inboxInput struct {
	AgentPath
	Paging

	Waiting bool `query:"waiting" doc:"Only the messages not yet delivered"`
}

type trafficInput struct {
	Paging

	Agent string `query:"agent" doc:"Default: the caller, and all their agents"`
}

type deliveryInput struct {
	AgentPath

	Body wire.Delivery
}

type threadInput struct {
	IDPath
	Paging
}

func (s *server) messageRoutes() {
	change(s, op{"POST /api/messages", "send-message", "Send a message", http.StatusCreated}, s.send)
	query(s, op{route: "GET /api/agents/{agent}/inbox", id: "get-inbox", summary: "List the stubs in an agent's inbox, or in that of me"}, s.inbox)

	query(s, op{route: "GET /api/messages", id: "list-messages", summary: "List the messages sent and received, newest first"},
		func(tx *store.Tx, caller people.Caller, in *trafficInput) (client.List[client.Message], error) {
			list, err := s.Relay.Traffic(tx, caller, in.Agent, in.page())
			return listOf(list, messageView(tx)), err
		})

	query(s, op{route: "GET /api/messages/{id}", id: "get-message", summary: "Get a message"},
		func(tx *store.Tx, caller people.Caller, in *IDPath) (client.Message, error) {
			m, err := relay.GetMessage(tx, caller, relay.MessageID(in.ID))
			return messageView(tx)(m), err
		})

	change(s, op{route: "POST /api/agents/{agent}/inbox/delivered", id: "mark-delivered", summary: "Record that messages were picked up"},
		func(tx *store.Tx, caller people.Caller, in *deliveryInput) (client.Delivered, error) {
			party, err := s.Relay.Mailbox(tx, caller, in.Agent)
			if err != nil {
				return client.Delivered{}, err
			}
			return client.Delivered{Marked: s.Relay.MarkDelivered(tx, party, in.Body.MessageIDs...)}, nil
		})

	query(s, op{route: "GET /api/dead-letters", id: "list-dead-letters", summary: "List the messages that a budget refused"},
		func(tx *store.Tx, caller people.Caller, in *Paging) (client.List[client.Message], error) {
			return listOf(relay.DeadLetters(tx, caller, in.page()), messageView(tx)), nil
		})

	query(s, op{route: "GET /api/threads", id: "list-threads", summary: "List threads, newest first"},
		func(tx *store.Tx, caller people.Caller, in *Paging) (client.List[client.ThreadInfo], error) {
			return listOf(relay.Threads(tx, caller, in.page()), threadView), nil
		})

	query(s, op{route: "GET /api/threads/{id}", id: "get-thread", summary: "Get a thread with its latest messages"},
		func(tx *store.Tx, caller people.Caller, in *threadInput) (client.Thread, error) {
			thread, err := relay.GetThread(tx, caller, relay.ThreadID(in.ID))
			if err != nil {
				return client.Thread{}, err
			}
			list := relay.ThreadMessages(tx, caller, thread, in.page())
			return client.Thread{ThreadInfo: threadView(thread), Messages: mapped(list.Items, messageView(tx)), Next: list.Next}, nil
		})
}

func (s *server) send(tx *store.Tx, caller people.Caller, in *struct{ Body client.NewMessage }) (client.Sent, error) {
	body := in.Body
	caller, err := s.Relay.ActAs(tx, caller, body.From)
	if err != nil {
		return client.Sent{}, err
	}
	m, err := s.Relay.Send(tx, caller, relay.Draft{
		To: body.To, Subject: body.Subject, Text: body.Text,
		Thread: relay.ThreadID(body.ThreadID), ReplyTo: body.ReplyTo, Namespace: body.Namespace, MaxHops: body.MaxHops,
	})
	return client.Sent{
		ThreadID: string(m.Thread), MessageID: string(m.ID), Status: string(m.Status(tx.Now())),
		To: mapped(m.To, relay.Recipient.String), Note: m.Caveat(),
	}, err
}

func (s *server) inbox(tx *store.Tx, caller people.Caller, in *inboxInput) (client.Inbox, error) {
	party, err := s.Relay.Mailbox(tx, caller, in.Agent)
	if err != nil {
		return client.Inbox{}, err
	}
	list := relay.Inbox(tx, party, in.Waiting, in.page())
	return client.Inbox{
		AgentID: party.ID, Inbox: party.Address(), Waiting: relay.WaitingCount(tx, party), Next: list.Next,
		Note: "These are stubs. Read a conversation with `coord thread show THREAD_ID` (GET /api/threads/{thread_id}).",
		Messages: mapped(list.Items, func(m relay.Message) client.Stub {
			return stubView(m, m.StatusFor(party, tx.Now()))
		}),
	}, nil
}

func stubView(m relay.Message, status relay.Status) client.Stub {
	return client.Stub{
		MessageID: string(m.ID), ThreadID: string(m.Thread), Kind: string(m.Kind), Subject: m.Subject, SentAt: m.SentAt, Status: string(status),
		From: m.From.Name, FromID: m.From.ID, FromKind: string(m.From.Kind), FromNamespace: m.From.Namespace,
	}
}

func messageView(tx *store.Tx) func(relay.Message) client.Message {
	return func(m relay.Message) client.Message {
		view := client.Message{
			Stub: stubView(m, m.Status(tx.Now())), Text: m.Text, Answers: string(m.Answers),
			Private: m.Private, Hop: m.Hop, ExpiresAt: m.ExpiresAt, Refusal: m.Refusal,
			To: mapped(m.To, func(to relay.Recipient) client.Recipient {
				return client.Recipient{Party: partyView(to.Party), Status: string(m.StatusFor(to.Party, tx.Now())), DeliveredAt: to.DeliveredAt}
			}),
		}
		if m.ReplyTo != nil {
			view.ReplyTo = m.ReplyTo.Address()
		}
		return view
	}
}

func partyView(p relay.Party) client.Party {
	return client.Party{ID: p.ID, Kind: string(p.Kind), Name: p.Name, Namespace: p.Namespace}
}

func threadView(t relay.Thread) client.ThreadInfo {
	return client.ThreadInfo{ThreadID: string(t.ID), Subject: t.Subject, Members: mapped(t.Members, partyView), Private: t.Private, CreatedAt: t.CreatedAt}
}
