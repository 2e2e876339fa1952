package hooks

import (
	"fmt"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/policy"
)

// gatewayRules returns the gateway's policy as this machine last learnt it.
func (h *hook) gatewayRules() policy.Source {
	if h.rules == nil {
		h.rules = new(policy.Learnt(string(h.home)))
	}
	return *h.rules
}

// learn keeps the policy that the gateway has sent, which it does when ours is out of date.
func (h *hook) learn(sent *client.Policy) {
	if sent == nil {
		return
	}
	h.rules = (*policy.Source)(sent)
	if err := policy.Learn(string(h.home), *h.rules); err != nil {
		h.warn(fmt.Errorf("the gateway's policy will not apply while the gateway is away: %w", err))
	}
}

// Requirement words what a rule asks for as the gateway takes it.
func Requirement(r policy.Requirement) client.Requirement {
	return client.Requirement{
		Approvers: r.Approvers, Quorum: r.Quorum, NotOwner: r.NotOwner, ExpiresIn: policy.FormatInterval(r.Expires), Channel: r.Channel, Reason: r.Reason,
		Escalation: client.Escalation{
			RemindEvery: policy.FormatInterval(r.RemindEvery), EscalateAfter: policy.FormatInterval(r.EscalateAfter), EscalateTo: r.EscalateTo,
		},
	}
}
