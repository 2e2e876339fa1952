package hooks

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/policy"
)

// gate judges a call on this machine, and holds it if a rule asks for a person.
func (h *hook) gate(ctx context.Context) (outcome, error) {
	if err := cmp.Or(h.homeErr, h.tool.check()); err != nil {
		return outcome{}, err
	}
	if refusal, out := h.outOfReach(); out {
		return refusal, nil
	}
	rules := h.gatewayRules()
	verdict := policy.Judge(string(h.home), h.project, rules, h.tool.Call)
	passed := h.announce(ctx, verdict)
	if now := h.gatewayRules(); now != rules { // the report has brought others
		was := verdict.Action
		if verdict = policy.Judge(string(h.home), h.project, now, h.tool.Call); was == policy.Deny || was == policy.Ask {
			passed = h.announce(ctx, verdict)
		}
	}
	switch {
	case verdict.Action == policy.Deny:
		return refuse("Coordigent's policy forbids this call, so it was not run: %s\nDo not look for a way round; tell the user if you need it.",
			quote(cmp.Or(verdict.Reason, "no reason is given"))), nil
	case passed.ask != "", verdict.Action == policy.Ask && passed.decision != denied:
		return h.askThenClaim(ctx, verdict, passed)
	}
	return passed, nil
}

// announce tells the gateway of a call, and returns what becomes of it unless the
// verdict holds it.
func (h *hook) announce(ctx context.Context, verdict policy.Verdict) outcome {
	if h.edit = nil; verdict.Action == policy.Deny {
		_, _ = h.report(ctx, h.sessionEvent(), h.patience()) // the denial stands without a gateway
		return outcome{}
	}
	h.edit = h.fileEdit(verdict.InUse)
	switch {
	case verdict.Action == policy.Ask && h.edit == nil:
		return outcome{} // the hold reports it, and the gateway applies its rules as they are now
	case verdict.Action == policy.Ask:
		h.edit.Held = true
	}
	return h.step(ctx)
}

func (h *hook) askByRule(ctx context.Context, verdict policy.Verdict) (outcome, error) {
	call := client.ToolCall{Prompt: h.inRunner, NoteByMail: !slices.Contains(h.dialect.chances, beforeTool)}
	for _, r := range verdict.Requirements {
		r.Reason = h.tool.reason(r.Reason)
		call.Requirements = append(call.Requirements, Requirement(r))
	}
	if err := h.write(output{stderr: h.dialect.lastWord}); err != nil {
		return outcome{}, err
	}
	held, err := h.hold(ctx, call)
	switch {
	case err == nil:
		return held.cleared(), nil
	case errors.Is(err, errRefused):
		return held.refused(), nil
	case errors.Is(err, errWrittenTo), errors.Is(err, errStillPending):
		return held.pending(), nil
	case errors.Is(err, errParked):
		return h.parked(), nil
	case errors.Is(err, errInterrupted):
		if !h.closing(ctx) {
			held.withdraw(ctx, "the waiting call was interrupted")
		}
	case verdict.Reason != "":
		return h.failed(errors.New("it needs a person's approval (" + quote(verdict.Reason) + "), but " + explain(err))), nil
	}
	return outcome{}, err
}

// askInChat puts the client's own prompt to a person. Whatever no person decides
// is left to the terminal.
func (h *hook) askInChat(ctx context.Context) (outcome, error) {
	if err := h.tool.check(); err != nil {
		return outcome{}, err
	}
	questions := h.tool.questions()
	held, err := h.hold(ctx, client.ToolCall{
		Prompt: true, Unshown: h.dialect.promptWaits, Question: len(questions) > 0, Choices: choices(questions), NoteByMail: true,
		Requirements: []client.Requirement{{Reason: h.tool.reason(h.tool.purpose())}},
	})
	switch {
	case err == nil:
		return held.promptAnswered(), nil
	case errors.Is(err, errRefused) && (held.ended.Status == client.Denied || h.underRunner):
		return held.refused(), nil
	case errors.Is(err, errParked):
		return h.parked(), nil
	case errors.Is(err, errRefused):
		return outcome{given: held.refused().given}, nil
	case errors.Is(err, errWrittenTo):
		held.withdraw(ctx, "the agent will read what was written, and may ask again")
		return held.withWords(refuse("This call was not run: a person wrote to you about it instead of deciding. Answer them, and try it again if it still stands.")), nil
	case errors.Is(err, errStillPending):
		held.withdraw(ctx, "only the terminal can answer it now")
		return outcome{}, nil
	case errors.Is(err, errInterrupted):
		if !h.closing(ctx) {
			held.withdraw(ctx, "it was answered in the terminal")
		}
		return outcome{}, nil
	}
	return outcome{}, err
}
