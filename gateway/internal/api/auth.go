package api

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
	"github.com/coordigent/coordigent/relay"
)

// credentials is all that a request says about who sent it.
type credentials struct {
	token, agent, shell, as string
}

// call is an authenticated request.
type call struct {
	credentials

	caller  people.Caller
	key     string    // its Idempotency-Key
	address string    // the host that it came from
	at      time.Time // when caller was found
	line    *line     // nil unless it may wait
}

// callKey carries a call across huma, which has no other way, from authenticate
// to route. Handlers get it as an argument.
type callKey struct{}

func credentialsOf(r *http.Request) credentials {
	return credentials{
		token: wire.BearerToken(r.Header.Get("Authorization")),
		agent: r.Header.Get("Coord-Agent"), shell: r.Header.Get("Coord-Shell"), as: r.URL.Query().Get("as"),
	}
}

// identify narrows a token's rights by whatever else the request says.
func (s *server) identify(tx *store.Tx, c credentials) (people.Caller, error) {
	caller, err := people.Authenticate(tx, c.token, s.AdminToken)
	if err != nil {
		return caller, err
	}
	if caller, err = s.Relay.Become(tx, caller, c.agent); err != nil {
		return caller, err
	}
	// An agent's rights end with it.
	if _, err := relay.Self(tx, caller); err != nil {
		return caller, err
	}
	caller.Shell = c.shell
	return s.Relay.ActAs(tx, caller, c.as)
}

// identifyNow writes nothing, but as a change it costs one read in place of a chain.
func (s *server) identifyNow(ctx context.Context, c credentials) (people.Caller, error) {
	return store.Change(ctx, s.Store, func(tx *store.Tx) (people.Caller, error) { return s.identify(tx, c) })
}

// openToQuestions are the operations that a run may call while it answers a
// question. They change nothing, and show nothing of the agent's conversations.
var openToQuestions = []string{"ask", "get-me", "list-agents", "get-agent", "report-session", "get-mail"}

// openToMachines are the operations that a machine's token may call as no agent:
// what hooks and a runner need, and a message to an agent of one's own.
var openToMachines = []string{
	"get-me", "list-agents", "get-agent", "report-session", "find-session", "send-message", "revoke-token",
	"list-offers", "claim-run", "renew-run", "finish-run",
}

// openToAll are the operations that need no token.
var openToAll = []string{"start-login", "get-login", "redeem-ticket"}

// admit says who is calling, if they may call the operation at all.
func (s *server) admit(ctx context.Context, c credentials, operation string) (people.Caller, error) {
	if slices.Contains(openToAll, operation) {
		return people.Caller{}, nil
	}
	caller, err := s.identifyNow(ctx, c)
	if err == nil && !slices.Contains(openToQuestions, operation) {
		err = caller.RequireFullRun()
	}
	if err == nil && (caller.OnBehalf || !slices.Contains(openToMachines, operation)) {
		err = caller.RequireLogin("do that")
	}
	return caller, err
}

// authenticate runs before a body is read, so a stranger learns nothing from it.
func (s *server) authenticate(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	refuse := func(p *Problem) {
		p.describe(w.Header())
		ctx.SetStatus(p.Status)
		p.encode(w)
	}
	c := call{credentials: credentialsOf(r), key: r.Header.Get("Idempotency-Key"), at: time.Now()}
	c.address, _, _ = net.SplitHostPort(r.RemoteAddr) // a call from /mcp has none
	c.line, _ = w.(*line)
	var err error
	if c.caller, err = s.admit(r.Context(), c.credentials, ctx.Operation().OperationID); err != nil {
		refuse(s.problem(err))
		return
	}
	if r.ContentLength > maxBody {
		refuse(bodyTooLarge())
		return
	}
	if r.ContentLength != 0 {
		readAsJSON(r)
	}
	next(huma.WithValue(ctx, callKey{}, c))
}

// readAsJSON takes a body for JSON whatever it is labelled, as `curl -d` needs,
// and skips the byte-order mark that some editors put first.
func readAsJSON(r *http.Request) {
	r.Header.Set("Content-Type", "application/json")
	const bom = "\xef\xbb\xbf"
	body := bufio.NewReaderSize(r.Body, 16)
	if start, _ := body.Peek(len(bom)); string(start) == bom {
		_, _ = body.Discard(len(bom)) // it is in the buffer
	}
	r.Body = struct {
		io.Reader
		io.Closer
	}{body, r.Body}
}
