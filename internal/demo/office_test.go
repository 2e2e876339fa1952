package demo

import (
	"testing"

	"github.com/coordigent/coordigent/client"
)

// testOffice runs test on an open office, whose beats take no time.
func testOffice(t *testing.T, test func(o *office, play func(beats int))) {
	t.Parallel()
	err := inOffice(t.Context(), func(o *office) error {
		test(o, func(beats int) {
			for range beats {
				if err := o.advance(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAgentsAskAgainWhateverTheOutcome(t *testing.T) {
	testOffice(t, func(o *office, play func(int)) {
		ctx, c := t.Context(), o.admin
		pending := func() []client.Approval { return must(c.Approvals(ctx, client.Pending, client.Page{})).Items }
		first := pending()
		must(c.ApproveForSession(ctx, first[0].ID, ""))
		must(c.Deny(ctx, first[1].ID, ""))
		must(c.CancelApproval(ctx, first[2].ID, ""))
		if play(askAgainAfter); len(pending()) != 0 {
			t.Errorf("they asked again with no break: %+v", pending())
		}
		play(1)
		again := pending()
		if len(again) != len(first) {
			t.Fatalf("%d asked again, want %d", len(again), len(first))
		}
		for i := range again {
			if again[i].Action == first[i].Action {
				t.Errorf("%s asked for the same again", again[i].Agent)
			}
		}
	})
}

func TestNothingPilesUpWhileNobodyLooks(t *testing.T) {
	testOffice(t, func(o *office, play func(int)) {
		ctx, c := t.Context(), o.admin
		play(2 * len(exchanges) * talkEvery)
		for _, agent := range must(c.Agents(ctx, client.AgentFilter{}, client.Page{})).Items {
			if agent.Waiting > maxUnread {
				t.Errorf("%d messages wait for %s", agent.Waiting, agent.Name)
			}
		}
		requests, dead := must(c.Approvals(ctx, "", client.Page{})).Items, must(c.DeadLetters(ctx, client.Page{})).Items
		if len(requests) != 3 || len(dead) != 0 {
			t.Errorf("there are %d requests and %d dead letters, want 3 and none", len(requests), len(dead))
		}
	})
}

func TestTheRestGoOnWhenAVisitorMeddles(t *testing.T) {
	testOffice(t, func(o *office, play func(int)) {
		ctx, c := t.Context(), o.admin
		latest := func(agent string) string {
			return must(c.Messages(ctx, agent, client.Page{Limit: 1})).Items[0].MessageID
		}
		must(c.RemoveAgent(ctx, "shop/api"))
		must(c.SetAccess(ctx, client.Access{Source: "infra", Target: "shop", Action: "deny"}))
		before := latest("shop/web")
		if play(len(exchanges) * talkEvery); latest("shop/web") == before {
			t.Error("shop/web has fallen silent")
		}
	})
}
