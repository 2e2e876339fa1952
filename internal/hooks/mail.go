package hooks

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
)

// handover is mail on its way to an agent. A nil handover has none.
type handover struct {
	agent *agent
	mail  client.Mail
	// ledger is locked meanwhile, so that parallel hooks take turns; the system
	// frees it if the hook dies. It lists what the client was given and the
	// gateway has not recorded. Without one, mail may be given twice.
	ledger *lockedfile.File
	given  []string
}

// collect takes the agent's turn at its mail.
func (h *hook) collect(ctx context.Context, o outcome) *handover {
	post := &handover{agent: o.agent, ledger: h.openLedger(o.agent.AgentID)}
	// With no record of what was given, a gateway that cannot write would have
	// the same mail keep a turn going for ever.
	mayLoop := h.moment == stop && h.continued && post.ledger == nil
	if !mayLoop && !discards(h.Stdout) {
		post.fetch(ctx, o.mail)
	}
	if h.moment == stop && len(post.mail.Messages) == 0 {
		_, _ = h.report(ctx, h.sessionEvent(), grace) // it stops after all; the next event says so too
	}
	return post
}

// openLedger shares a few files among all agents, so that none is left over.
func (h *hook) openLedger(agentID string) *lockedfile.File {
	dir := h.home.Path("handovers")
	if h.homeErr != nil || os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	ledger, _ := lockedfile.OpenFile(filepath.Join(dir, digest(agentID)[:2]), os.O_RDWR|os.O_CREATE, 0o600)
	return ledger
}

// discards reports whether nobody reads w. Go opens the null device in place of a
// closed stdout, so writes to that succeed.
func discards(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	null, nullErr := os.Stat(os.DevNull)
	return err != nil || nullErr == nil && os.SameFile(info, null)
}

func (p *handover) fetch(ctx context.Context, waiting func(context.Context) (client.Mail, error)) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	if p.ledger != nil {
		data, _ := io.ReadAll(p.ledger)
		if ids := strings.Fields(string(data)); len(ids) > 0 && ids[0] == p.agent.AgentID {
			p.given = ids[1:]
			p.record(ctx)
		}
	}
	if mail, err := waiting(ctx); err == nil {
		mail.Messages = slices.DeleteFunc(mail.Messages, func(m client.Message) bool { return slices.Contains(p.given, m.MessageID) })
		p.mail = mail
	}
}

// after returns text with the mail after it.
func (p *handover) after(text string) string {
	if p == nil {
		return text
	}
	return strings.TrimSpace(text + "\n\n" + handoff.Frame(p.mail, time.Now()))
}

// confirm records that the client has the mail.
func (p *handover) confirm(ctx context.Context) {
	if p == nil || len(p.mail.Messages) == 0 {
		return
	}
	for _, m := range p.mail.Messages {
		p.given = append(p.given, m.MessageID)
	}
	ctx, cancel := context.WithTimeout(ctx, grace*3/4)
	defer cancel()
	p.record(ctx)
}

// record tells the gateway what was given, or else leaves that to the next hook.
// The ledger is written only then: a client drops the output of a hook that is
// killed, and a note made any sooner would have that mail count as given.
func (p *handover) record(ctx context.Context) {
	if _, err := p.agent.gateway.MarkDelivered(ctx, p.agent.AgentID, p.given...); err == nil {
		p.given = nil
	}
	if p.ledger != nil && p.ledger.Truncate(0) == nil && len(p.given) > 0 {
		_, _ = p.ledger.WriteAt([]byte(p.agent.AgentID+" "+strings.Join(p.given, " ")), 0) // or it is given twice
	}
}

func (p *handover) release() {
	if p != nil && p.ledger != nil {
		p.ledger.Close()
	}
}
