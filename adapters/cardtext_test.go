package adapters

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/relay"
)

// hostileText returns up to most characters, often close to a limit of a card.
func hostileText(random *rand.Rand, most int) string {
	pieces := []string{
		"a", "word ", "\n", "\r", "\t", " ", "&", "<b>", "```", "*_~", "😀", "👩‍👩‍👧", "é́", "\u202e", "\u200b", "\x00", "\x1b[2K",
		"<!channel>", "@everyone", "https://example.com/?a=b", " token=hunter2hunter2 ", "…",
	}
	random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	pieces = pieces[:1+random.IntN(4)]
	size := min(most, random.IntN([]int{1, 30, 500, 3600, 5000}[random.IntN(5)]))
	var text []rune
	for len(text) < size {
		text = append(text, []rune(pieces[random.IntN(len(pieces))])...)
	}
	return string(text[:size])
}

func hostileRequest(random *rand.Rand) approvals.Request {
	name := strings.Repeat("n", []int{1, 64}[random.IntN(2)])
	person := people.Ref{ID: "id", Name: name}
	r := approvals.Request{
		ID: "7k2m9xqp", Status: approvals.Pending, Owner: person, Agent: relay.Party{Kind: relay.AgentParty, Name: name, Namespace: name},
		Title: "T" + hostileText(random, 199), Detail: hostileText(random, 5000),
		Action:    approvals.Action{Text: "run " + hostileText(random, 5000), Dir: hostileText(random, 600)},
		Approvers: approvals.Approvers{People: slices.Repeat([]people.Ref{person}, 1+random.IntN(5))},
	}
	if random.IntN(2) == 0 {
		r.Rule, r.Escalated, r.Restored = hostileText(random, 500), r.Approvers, true
		r.Needs = slices.Repeat([]approvals.Need{{Approvers: r.Approvers, Quorum: 9}}, 1+random.IntN(3))
		r.Votes = slices.Repeat([]approvals.Vote{{By: person, Via: people.Telegram}}, 5)
	}
	for range random.IntN(3) {
		r.Action.Scripts = append(r.Action.Scripts, approvals.Script{Path: hostileText(random, 300), SHA256: strings.Repeat("f", 64)})
	}
	return r
}

// everyState returns r pending, and ended in each way.
func everyState(random *rand.Rand, r approvals.Request) []approvals.Request {
	states, now := []approvals.Request{r}, time.Now()
	r.Outcome = approvals.Outcome{By: r.Owner, Via: people.ViaAPI, At: now, Note: hostileText(random, 400)}
	for _, r.Status = range []approvals.Status{approvals.Expired, approvals.Cancelled, approvals.Denied, approvals.Approved} {
		states = append(states, r)
	}
	r.Grant.Void = hostileText(random, 400)
	states = append(states, r)
	r.Grant, r.Run = approvals.Grant{SpentAt: now}, approvals.Run{EndedAt: now, Error: hostileText(random, 400)}
	return append(states, r)
}

func TestAnyRequestFitsACardAndCanBeReadWhole(t *testing.T) {
	t.Parallel()
	hides := func(r rune) bool { return r == '\u202e' || unicode.IsControl(r) && r != '\n' && r != '\t' }
	var cut, whole int
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		r := hostileRequest(random)
		parts := []string{oneLine(r.Title), safetext.Exact(r.Action.Text), oneLine(r.Action.Dir), strings.TrimSpace(prose(r.Detail))}
		for _, script := range r.Action.Scripts {
			parts = append(parts, oneLine(strings.TrimPrefix(script.Path, r.Action.Dir+"/")))
		}
		laid, attached := layOut(r), ""
		if whole++; !laid.whole {
			attached, cut, whole = fullText(r), cut+1, whole-1
		}
		for _, state := range everyState(random, r) {
			content := laid.card(state)
			text := content.Text.String()
			switch {
			case !content.Text.Fits():
				t.Errorf("seed %d: the %s card does not fit", seed, state.Status)
			case (state.Status == approvals.Pending) != (len(content.Buttons) > 0):
				t.Errorf("seed %d: the %s card has buttons %v", seed, state.Status, content.Buttons)
			case (attached != "") != strings.Contains(text, "attached below"):
				t.Errorf("seed %d: the %s card is wrong about being cut", seed, state.Status)
			case strings.ContainsFunc(text+attached, hides):
				t.Errorf("seed %d: the %s card holds a character that hides text", seed, state.Status)
			case slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text+attached, part) }):
				t.Errorf("seed %d: part of the %s request cannot be read", seed, state.Status)
			}
		}
		// Masking is slow under the race detector, and a list shows no command this long.
		r.Action.Text = rt.Cut(r.Action.Text, 500)
		if !choice(nothingDecided, slices.Repeat([]approvals.Request{r}, maxChoices+1)).Text.Fits() {
			t.Errorf("seed %d: the list of choices does not fit", seed)
		}
	}
	if cut < 10 || whole < 10 {
		t.Errorf("%d cards were cut and %d whole; the generator must give both", cut, whole)
	}
}

func TestACardMasksSecretsButNeverShellSyntax(t *testing.T) {
	t.Parallel()
	r := approvals.Request{Status: approvals.Pending, Title: "Call", Action: approvals.Action{
		Text: `PASSWORD=$(cat pw) curl -H 'Authorization: Bearer s3cretT0kenValue' && psql postgres://app:hunter2pass@db/app`,
	}}
	for _, text := range []string{card(r).Text.String(), fullText(r), choice("", []approvals.Request{r}).Text.String()} {
		holds(t, text, "PASSWORD=$(cat pw)", "&& psql postgres://app:")
		if strings.Contains(text, "s3cretT0kenValue") || strings.Contains(text, "hunter2pass") {
			t.Errorf("a secret shows in %q", text)
		}
	}
}
