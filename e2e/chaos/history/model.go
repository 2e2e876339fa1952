package history

import (
	"math"
	"slices"

	"github.com/anishathalye/porcupine"
)

// state is a request as a single, never failing gateway would hold it.
type state struct {
	Outcome

	voter   string // the first to approve a joint request
	spender string
}

// expire is the deadline's own operation.
const expire Kind = "expire"

// linearizable reports whether some order of r's operations, true to their times,
// explains every answer and the final state.
func (r *Request) linearizable() bool {
	var (
		ops  []porcupine.Operation
		last Op
	)
	add := func(op Op) {
		if op.Result == Unknown {
			op.Return = math.MaxInt64 // after the final read, it is as if it never happened
		}
		ops = append(ops, porcupine.Operation{Input: op, Call: int64(op.Call), Return: int64(op.Return)})
	}
	for _, op := range r.Ops {
		add(op)
		last.Call = max(last.Call, op.Call+1, op.Return+1)
	}
	if r.Deadline > 0 {
		add(Op{Kind: expire, Call: r.Deadline, Result: Unknown})
	}
	add(Op{Kind: Read, Call: max(last.Call, r.Deadline), Return: max(last.Call, r.Deadline), Result: OK, Seen: r.Final})
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return state{Outcome: Outcome{Status: Pending}} },
		Step: func(before, input, _ any) (bool, any) {
			op := input.(Op)
			legal, after := r.step(before.(state), op)
			return op.Result == Unknown || legal && (op.Result != OK || op.Seen.shows(after.Outcome)), after
		},
	}, ops)
}

// step applies op, and reports whether its result is the one that s calls for.
func (r *Request) step(s state, op Op) (legal bool, after state) {
	switch op.Kind {
	case Decide, Withdraw:
		return r.end(s, op)
	case Spend:
		switch {
		case s.Status != Approved:
			return op.Result == "not_approved", s
		case s.spender != "" && s.spender != op.Attempt:
			return op.Result == "grant_spent", s
		}
		s.spender = op.Attempt
	case Finish:
		if s.spender != op.Attempt {
			return op.Result == "not_spender", s
		}
	case expire:
		if s.Status == Pending {
			s.Status = Expired
		}
	case Read:
	}
	return op.Result == OK, s
}

func (r *Request) end(s state, op Op) (legal bool, after state) {
	tooLate := op.Result == "already_ended"
	switch {
	case op.Kind == Decide && !slices.Contains(r.Approvers, op.Want.By):
		return op.Result != OK, s
	case s.Status == op.Want.Status: // a repeat
		return op.Result == OK, s
	case s.Status != Pending:
		return tooLate, s
	case tooLate: // a gateway refuses from the deadline on, before it records the expiry
		return r.Deadline > 0 && op.Return >= r.Deadline, s
	case r.Joint && op.Want.Status == Approved && (s.voter == "" || s.voter == op.Want.By):
		s.voter = op.Want.By
		return op.Result == OK, s
	}
	return op.Result == OK, state{Outcome: op.Want}
}
