package duplicates

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The pairs are model-written and model-labelled. The rules were tuned on one half,
// so that only the other says how they fare. Never tune on that, or print its pairs.
func TestPrecisionAndRecall(t *testing.T) {
	for _, half := range []string{"tuning", "heldout"} {
		t.Run(half, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join("testdata", half+".tsv"))
			if err != nil {
				t.Fatal(err)
			}
			var hits, alarms, same float64
			rows := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
			for _, row := range rows {
				cell := strings.Split(row, "\t")
				a, b := readJob(cell[2], cell[3]), readJob(cell[4], cell[5])
				flagged, wanted := compare(a, b) != "", cell[0] == "same"
				if reversed := compare(b, a) != ""; reversed != flagged {
					t.Error("the order of a pair changes its result")
				}
				if flagged != wanted && half == "tuning" {
					t.Log(row)
				}
				if wanted {
					same++
				}
				if flagged {
					alarms++
				}
				if flagged && wanted {
					hits++
				}
			}
			t.Logf("%d pairs: precision %.2f (%.0f of %.0f), recall %.2f (%.0f of %.0f)", len(rows), hits/alarms, hits, alarms, hits/same, hits, same)
			if hits/alarms < 0.9 || hits/same < 0.4 {
				t.Error("want a precision of 0.9 and a recall of 0.4")
			}
		})
	}
}

func TestAlike(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"Add retries to the webhook sender", "webhook sender: adding retry", true},
		{"Speed up parseConfig", "speed up parse_config", true},
		{"Add rate limiting to the login endpoint", "Rate limiting for the signup endpoint", false},
		{"Enable the beta banner", "Disable the beta banner", false},
		{"Move sessions from Redis to Postgres", "Move sessions from Postgres to Redis", false},
		{"Upgrade the Kafka client to 3.1", "Upgrade the Kafka client to 4.0", false},
		{"Test the refund flow", "Document the refund flow", false},
		{"PAY-1: round partial refunds", "PAY-2: round partial refunds", false},
		{"Fix the tests", "Fix the tests", false},
		{"Address review comments", "Address review comments", false},
		{"", "", false},
	} {
		if got := alike(readJob(c.a, ""), readJob(c.b, "")); got != c.want {
			t.Errorf("alike(%q, %q) = %v", c.a, c.b, got)
		}
	}
}

func TestSharedTicket(t *testing.T) {
	for _, c := range []struct{ taskA, branchA, taskB, branchB, want string }{
		{"Refunds (PAY-142).", "main", "PAY-142: rounding", "main", "PAY-142"},
		{"PAY-142", "main", "", "alice/pay-142-rounding", "PAY-142"},
		{"", "fix/PAY-142", "", "PAY-142_second_try", "PAY-142"},
		{"See https://github.com/acme/api/issues/318", "", "fixes #318", "", "#318"},
		{"Issue 318", "", "", "318-sidebar", "#318"},
		{"Fix #333", "", "closes #333", "", "#333"},
		{"PAY-14", "", "PAY-142", "", ""},
		{"", "fix/PAY-142", "", "fix/PAY-142", ""},
		{"", "deps/node-20", "", "ci/node-20", ""},
		{"", "2026-plan", "", "2026-cleanup", ""},
		{"Hash with SHA-256", "", "SHA-256 in the header", "", ""},
		{"Patch CVE-2026-1111", "", "Patch CVE-2026-2222", "", ""},
		{"Borders in #ccc and #333", "", "Icons in #333", "", ""},
		{"Wizard step #2", "", "Tutorial step #2", "", ""},
		{"Port to TLS-1.3", "", "Test TLS-1.2", "", ""},
	} {
		if got := sharedTicket(readJob(c.taskA, c.branchA), readJob(c.taskB, c.branchB)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("Fix #1 and PAY-2, issue 3 of a/b/issues/4", "x/pay-2-y", "検索画面 from v1.2 to _", "7-a")
	f.Fuzz(func(t *testing.T, taskA, branchA, taskB, branchB string) {
		a, b := readJob(taskA, branchA), readJob(taskB, branchB)
		if alike(a, b) != alike(b, a) || (sharedTicket(a, b) == "") != (sharedTicket(b, a) == "") {
			t.Error("the order of a pair changes its result")
		}
	})
}
