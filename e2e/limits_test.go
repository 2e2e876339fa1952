package e2e_test

import (
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestWaitersAndAFullInboxAreRefusedButBlockNoDecision(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{Settings: map[string]string{"COORD_MAX_WAITERS": "2", "COORD_INBOX_DEPTH": "2"}}, "app/api", "app/web")
	token := g.NewToken(client.NewToken{}) // the gateway's own runner waits with the admin's
	ctx, c := rig.Context(t), g.ClientWith(token)
	id := rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Agent: "api", Title: "Ship"}))(t).ID
	var hangUp func()
	for range 2 {
		next, stop := iter.Pull2(c.Events(ctx, ""))
		t.Cleanup(stop)
		if _, err, _ := next(); err != nil {
			t.Fatal(err)
		}
		hangUp = stop
		g.send("", "api", "", "more")
	}
	for _, path := range []string{"/api/events", "/api/approvals/" + id + "?wait=1m"} {
		status, answer := g.curl(token, "GET", path, "")
		relayEqual(t, path, status, http.StatusTooManyRequests)
		holdsAll(t, answer, "too_many_waiters", "has 2 waits", "COORD_MAX_WAITERS")
	}
	rig.Must(g.ClientWith(g.NewToken(client.NewToken{})).WaitApproval(ctx, id, 50*time.Millisecond, 0))(t)
	g.Fail(1, []string{"msg", "api", "one too many"}, "2 messages waiting", "COORD_INBOX_DEPTH")
	g.Start("msg", "app/everyone", "for the rest").Expect(0, "did not go to app/api")
	g.gets("web", "alice: for the rest")

	waiter := g.With("COORD_TOKEN", token).Start("approval", "wait", id)
	waiter.Says("COORD_MAX_WAITERS")
	g.Run("approve", id)
	waiter.Expect(0)
	relayEqual(t, "status", rig.Must(c.WaitApproval(ctx, id, time.Minute, 0))(t).Status, client.Approved)
	relayEqual(t, "the last in the inbox", g.mail("api")[2].Kind, "decision")
	hangUp()
	rig.Until(t, "the place is free again", func() bool {
		for _, err := range c.Events(ctx, "") {
			return err == nil
		}
		return false
	})
}

func TestWrongCodesAndLoginsAreCountedAcrossRestarts(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{Transports: []rig.Transport{rig.SlackSocket}})
	chat, ctx := g.Chats[0], rig.Context(t)
	pairing := rig.Must(g.Client().CreatePairing(ctx, client.NewPairing{Person: "carol"}))(t)
	for i := range 5 {
		chat.Command(chat.Mallory, chat.Mallory, fmt.Sprint("link guess", i))
	}
	chat.Settle()
	for range 60 {
		rig.Must(g.ClientWith("").StartLogin(ctx, client.NewLogin{}))(t)
	}
	g.Stop()
	g.Serve()
	g.Process.Says(`"msg":"connected"`)

	chat.Command(chat.Mallory, chat.Mallory, "link "+pairing.Code)
	chat.Shows("limit is 5 wrong codes")
	relayEqual(t, "people", peopleNames(g.Gateway), "alice bob ")
	status, answer := g.curl("", "POST", "/api/logins", "{}")
	relayEqual(t, "status", status, http.StatusTooManyRequests)
	holdsAll(t, answer, "60 logins from one address", "retry_after")
}

func TestASlowOrOversizedRequestIsCutOff(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	post := "POST /api/messages HTTP/1.1\r\nHost: x\r\nConnection: close\r\nAuthorization: Bearer " + g.Token() + "\r\n"
	cases := map[string]string{
		post + "Content-Length: 9999999\r\n\r\n":                      "limit of 1 MiB",
		post + "Content-Length: 99\r\n\r\n{\"text\":\"never finished": "limit of 10s",
		post + "X: " + strings.Repeat("x", 80<<10) + "\r\n\r\n":       "431",
		post: "",
	}
	conns := map[string]net.Conn{}
	for sent := range cases {
		conn := rig.Must(net.Dial("tcp", strings.TrimPrefix(g.URL, "http://")))(t)
		defer conn.Close()
		rig.Must(io.WriteString(conn, sent))(t)
		conns[sent] = conn
	}
	g.Run("sessions")
	for sent, conn := range conns {
		if err := conn.SetReadDeadline(time.Now().Add(rig.Patience)); err != nil {
			t.Fatal(err)
		}
		holdsAll(t, string(rig.Must(io.ReadAll(conn))(t)), cases[sent])
	}
}
