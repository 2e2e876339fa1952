package e2e_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestEachWayThatAHeldWaitEnds(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, kind rig.Store) {
		g := gateStart(t, rig.Options{Store: kind}, "app/api")
		ctx, admin := rig.Context(t), g.Client()
		token := rig.Must(admin.CreateToken(ctx, client.NewToken{}))(t)
		// The gateway's own runner is a waiter too.
		waiters := func(n float64) {
			rig.Until(t, "the waiters are counted", func() bool { return g.Metric("coord_waiters") == n+1 })
		}
		hold := func(ctx context.Context, c *client.Client) (id string, answer func() (client.Approval, error)) {
			waiters(0)
			id = rig.Must(admin.RequestApproval(ctx, client.ApprovalRequest{Agent: "api", Title: "<Ship> & go"}))(t).ID
			var (
				got client.Approval
				err error
			)
			done := make(chan struct{})
			go func() {
				defer close(done)
				got, err = c.WaitApproval(ctx, id, 10*time.Minute, 0)
			}()
			waiters(1)
			return id, func() (client.Approval, error) { <-done; return got, err }
		}

		id, answer := hold(ctx, admin)
		g.Run("approve", id)
		if got := rig.Must(answer())(t); got.Status != client.Approved || got.Title != "<Ship> & go" {
			t.Errorf("the answer is %+v", got)
		}

		impatient, hangUp := context.WithCancel(ctx)
		hold(impatient, admin)
		hangUp()

		_, answer = hold(ctx, g.ClientWith(token.Token))
		g.Run("token", "revoke", token.ID)
		_, err := answer()
		if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Status != http.StatusUnauthorized || refusal.Code != "invalid_token" {
			t.Errorf("a revoked token's wait ended with %v", err)
		}

		id, answer = hold(ctx, admin)
		relayEqual(t, "when the time is up", rig.Must(admin.WaitApproval(ctx, id, 50*time.Millisecond, 0))(t).Status, client.Pending)
		g.Stop()
		relayEqual(t, "when the gateway stops", rig.Must(answer())(t).Status, client.Pending)
	})
}
