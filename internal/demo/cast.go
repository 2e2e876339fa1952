package demo

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/coordigent/coordigent/client"
)

// role is the script of one of the served demo's agents.
type role struct {
	namespace, name, branch string

	task   string
	status string   // what it tells a person who writes to it
	files  []string // that it holds
	idle   bool     // it leaves its mail unread until a person writes
	gated  *gatedCall
}

func (r role) address() string { return r.namespace + "/" + r.name }

// gatedCall is what a role asks approval for, again and again.
type gatedCall struct {
	call          func(round int) client.ToolCall
	done, dropped string // what it says after an approval, and after a denial
}

var roles = []role{
	{
		namespace: "shop", name: "api", branch: "slim-users", task: "Remove unused columns from the users table",
		status: "The models no longer read the old columns, and I am dropping them one at a time.",
		files:  []string{"db/migrations", "api/models/user.go"},
		gated:  &gatedCall{migration, "The migration is applied, and the API's tests pass on the new schema.", "The column stays. I will look at the next one."},
	},
	{
		namespace: "shop", name: "web", branch: "PAY-142-retries", task: "PAY-142: retry card payments that time out",
		status: "Retries work in the browser, and I am tuning how long each one waits.",
		files:  []string{paymentsFile, "src/checkout/PayButton.tsx"},
		gated:  &gatedCall{paymentsEdit, "The edit is in, and the checkout still builds.", "I have left the file as it was, and will try other values."},
	},
	{
		namespace: "shop", name: "tests", branch: "steady-cart-spec", task: "Find out why the cart spec is flaky",
		status: "The cart spec fails about once in twenty runs, always when two tabs share a session.",
		files:  []string{"e2e/cart.spec.ts"},
	},
	{
		namespace: "infra", name: "release", branch: "main", task: "Ship this week's releases",
		status: "Staging is green. Production waits for your word each time.",
		files:  []string{"charts/shop/values.yaml"},
		gated:  &gatedCall{deploy, "It is rolled out: 6 of 6 pods are ready, and the error rate is flat.", "Production stays as it is. I will come back with the next build."},
	},
	{
		namespace: "infra", name: "oncall", branch: "quieter-alerts", task: "Trace last night's latency alerts",
		status: "All three alerts fall within the backup window, so I suspect disk contention.",
		files:  []string{"alerts/latency.yaml"},
	},
	{
		namespace: "docs", name: "guide", branch: "upgrade-notes", task: "Write the upgrade guide",
		status: "I have caught up on my mail as well, and the guide now covers it.", idle: true,
	},
}

func migration(round int) client.ToolCall {
	columns := []string{"fax", "pager", "legacy_id", "referrer"}
	column := columns[round%len(columns)]
	return shellCall(fmt.Sprintf(`psql "$DATABASE_URL" -f db/migrations/%04d_drop_users_%s.sql`, 42+round, column),
		"It drops users."+column+", and what that holds cannot be brought back.", "30m")
}

func deploy(round int) client.ToolCall {
	return shellCall(fmt.Sprintf("helm upgrade shop charts/shop -n production --set tag=2.4.%d", round), "It changes production.", "15m")
}

func shellCall(line, reason, expiresIn string) client.ToolCall {
	call := client.ToolCall{Title: line, Tool: "Bash", Kind: "shell", Requirements: []client.Requirement{{Reason: reason, ExpiresIn: expiresIn}}}
	call.Action = line
	return call
}

const (
	paymentsFile = "src/checkout/payments.ts"
	paymentsText = `import { provider } from "./provider";

export async function charge(order: Order) {
  return provider.charge(order, {
%s  });
}
`
)

func paymentsEdit(round int) client.ToolCall {
	before := fmt.Appendf(nil, paymentsText, "    timeoutMs: 30_000,\n")
	after := fmt.Appendf(nil, paymentsText, fmt.Sprintf("    timeoutMs: %d_000,\n    retries: %d,\n    idempotencyKey: order.id,\n", 8+round%5, 2+round%2))
	_, unified, _ := strings.Cut(string(diff.Diff(paymentsFile, before, paymentsFile, after)), "\n")
	call := client.ToolCall{
		Title: "Edit " + paymentsFile, Tool: "Edit", Kind: "edit", Paths: []string{paymentsFile},
		Requirements: []client.Requirement{{Reason: "Changes to the payment code need a person.", ExpiresIn: "45m"}},
	}
	call.Action = call.Title + "\n" + unified
	return call
}

// exchange is a message from one role to another, and its answer.
type exchange struct{ from, to, subject, text, answer string }

const (
	openingTalks = 5
	// maxUnread is how much mail may pile up for a role that is not reading it.
	maxUnread = 2
)

var exchanges = []exchange{
	{"shop/api", "docs/guide", "Fields that go away", "`GET /users` loses `fax` in 2.4. Can the upgrade guide say so?", "It is now the first item under **Breaking changes**."},
	{"shop/web", "shop/api", "Charging twice", "If I retry a charge with the same idempotency key, is it charged once?", "Yes, for 24 hours. Use the order's id as the key."},
	{"shop/web", "docs/guide", "Payment retries", "Checkout will retry a payment that times out. That deserves a line in the guide.", "Added, with the new timeout."},
	{"infra/release", "shop/tests", "Is main fit to ship?", "I am about to cut a build from `main`. Is anything red?", "Only the cart spec, and that is the test's fault. Go ahead."},
	{"infra/oncall", "infra/release", "Deploys at night", "Did anything roll out between 02:00 and 02:30?", "No. The last rollout ended at 17:40."},
	{"shop/tests", "shop/web", "Two tabs, one cart", "The cart spec fails when two tabs write at once. Does the page lock the cart?", "It does not: the last write wins. I will add a version check."},
	{"infra/oncall", "shop/api", "A slow query", "`SELECT … FROM orders WHERE email = $1` took 4 s last night. Is there an index?", "Only on `lower(email)`, which that query misses. I will change the query."},
	{"shop/tests", "shop/api", "Fixtures", "The fixtures still fill in the old user columns. May I take those out?", "Please do. Nothing reads them on my branch."},
	{"infra/oncall", "shop/tests", "Load on staging", "Staging's database is at 90% CPU. Is that you?", "Yes, 200 runs of the cart spec. They end in five minutes."},
	{"shop/tests", "docs/guide", "A broken example", "The guide's `curl` example for carts gets a 404: the path is `/v2/carts` now.", "Fixed, thank you."},
	{"shop/tests", "infra/release", "Smoke tests", "The smoke tests pass on the newest staging build.", "Good. It is next in line for production."},
}

var accessRules = []client.Access{
	{Source: "shop", Target: "infra", Action: "allow"},
	{Source: "infra", Target: "shop", Action: "allow"},
	{Source: "shop", Target: "docs", Action: "allow"},
	{Source: "docs", Target: "shop", Action: "allow"},
	{Source: "docs", Target: "infra", Action: "ask"},
}

var smokeTask = client.NewTask{
	Name: "smoke-tests", Description: "Run the smoke tests on staging", Target: "shop/tests", Cron: "*/5 * * * *",
	Prompt: "Run the smoke tests against staging, and say what fails.",
}

const smokeReport = "All 38 smoke tests pass on staging."

// candidates are the files of the projects that have no agent yet.
var candidates = map[string]string{
	"shop/search/CLAUDE.md":     "",
	"infra/terraform/GEMINI.md": "",
	"scratch/.cursorrules":      "",
	"books/.dork/agent.json":    `{"name": "ledger", "namespace": "finance", "runtime": "codex", "persona": "You keep the books. Check every sum twice."}`,
}
