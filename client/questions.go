package client

import "context"

// PersonQuestion is a question for a person.
type PersonQuestion struct {
	Question  string   `json:"question"`
	Detail    string   `json:"detail,omitempty" doc:"What they need to know to answer"`
	Choices   []string `json:"choices,omitempty" doc:"Up to 6 answers to offer as buttons. They may type another"`
	To        []string `json:"to,omitempty" maxItems:"100" doc:"Named as approvers are; the first to answer settles it. Default: owner"`
	Agent     string   `json:"agent,omitempty" doc:"Who asks. Default: the calling agent, or a job made for the occasion"`
	Namespace string   `json:"namespace,omitempty" doc:"The namespace of such a job"`
	ExpiresIn string   `json:"expires_in,omitempty" example:"90s" doc:"Default: 24h"`
	Key       string   `json:"key,omitempty" doc:"Asking again with the same key returns the same request. Default: the Idempotency-Key"`
}

// AskPerson stores a question and has its card posted. It is a request like any
// other, to wait for with WaitApproval, but it grants nothing: Approved means that
// Answer is set, and Denied that the person declined to give one.
func (c *Client) AskPerson(ctx context.Context, q PersonQuestion) (Approval, error) {
	return post[Approval](ctx, c, "/api/questions", q)
}
