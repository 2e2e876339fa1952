package verdict

import (
	"strings"
	"testing"
)

// replies is model-labelled. A note, where one is expected, follows " => ".
var replies = []struct {
	meaning Meaning
	casual  bool
	texts   []string
}{
	{Approve, false, []string{
		"approve", "Approved!", " APPROVE.\n", "**approved**", "_Approve_", "‘approved’", `"approve"`, "/approve",
		"ａｐｐｒｏｖｅｄ！", "we approve this", "It’s approved", "yes, approved", "ok approve it", "Thanks, approved",
		"approved\nthank you", "approve please", "approved ✅🚀", "approved :+1::skin-tone-4:", "approved :)",
		"Approved — thanks a lot", "LGTM, approved", "\u200eapproved",
	}},
	{Approve, true, []string{
		"Yes!", "y", "yep", "OK.", "okay thanks", "yes please", "lgtm", "looks good to me", "go", "Go ahead, thanks",
		"ship it", "+1", "👍🏿", "👍👍", "✅", "✔️", ":thumbsup:", ":white_check_mark:", "ｏｋ", "sure", "that's fine",
	}},
	{Deny, false, []string{
		"Deny", "DENIED!", "*rejected*", "/deny", "I decline", "disapprove", "unapproved", "NOT approved", "not *approved*",
		"I don't approve", "not approving this", "un-approve",
		"dont approve it", "can’t approve", "won't approve this", "no, denied", "denied, thanks", "denied 😡",
		"deny wrong host => wrong host", "/deny too risky => too risky", "Rejected—Wrong DB => Wrong DB",
		"denied: use `soft_delete` => use `soft_delete`", "reject: `users` is live => `users` is live",
		"**Denied**: *not* today => *not* today", "denied\nline one\nline two => line one\nline two",
		"Denied. Why would you drop it? => Why would you drop it?", "> drop it?\ndeny",
		"denied, I will only approve a soft delete => I will only approve a soft delete",
		"deny, go with the other plan => go with the other plan",
	}},
	{Deny, true, []string{
		"No.", "nope", "n", "no thanks", "no no no", "not ok", "that's not okay", "don't", "don't do it", "stop", "please cancel",
		"👎🏻", "❌", ":x:", ":-1:", "-1", "no - archive them => archive them", "No, please ask Ana => please ask Ana",
		"no, don't drop it => don't drop it", "no, wait for the backup => wait for the backup",
	}},
	{Unsure, false, []string{
		"approve?", "approved？", "approved!?", "approved ❓", "¿approved", "approved...", "approved…", "approved 🙄", "approved :(",
		"approved :thinking_face:", "approved ❌", "!approved", "[ ] approve", "~~approve~~", "~denied~", "`approved`", "`deny`",
		"```\napproved\n```", "||approved||", "> another request\napproved", "maybe approve", "please approve", "ok, plz, approve", "approving",
		"I approved it",
		"apporved", "approvd", "aprove", "approval", "аpproved", "appro\u200bved", "\u202eapproved", "denyed", "dney", "rejcet",
		"approved-ish", "denied?", "not approved?", "don't deny", "not denied",
		"approved: take a snapshot => take a snapshot", "Approve, but skip step 2 => but skip step 2",
		"approved, thanks, only staging => only staging", "approved\nafter 5pm => after 5pm", "approve 3f2a => 3f2a",
		"approved by Bob => by Bob", "approved (staging) => (staging)", "approved, not => not", "approved /s => /s",
		"aproved for staging => for staging", "if CI is green, approve => if CI is green", "back up first\napproved => back up first",
		"deny if it is prod => if it is prod", "not approved yet => yet", "don't approve until Friday => until Friday",
		"denied, right? => right?",
		"denied. Actually, approved => Actually, approved", "deny or approve => or approve", "denied, jk => jk",
		"can't approve, the button is broken => the button is broken", "ok approved, no => no",
	}},
	{Unsure, true, []string{
		"no worries", "No problem!", "why not", "not yet", "ok?", "no?", "ok...", "yeah right", "hmm ok", "👍👎", "👎👍", "~yes~",
		"> keep the column?\nno", "ok but…  => but…", "yes if it is staging => if it is staging", "yeah, no => no",
		"no wait, approve => wait, approve", "no, go ahead => go ahead", "no, it's fine => it's fine", "no, go => go",
		"no rows are affected => rows are affected", "ok, deny => deny", "go if it passes => if it passes",
	}},
	{Message, false, []string{
		"", " \n", "thanks", "?", "🤔", "> approve", " > yes\n> ok", "> deny\nwho said so?", "Ana approved it", "@ana approve",
		"was this approved?", "who can approve", "why was it denied", "notes are in the doc", "okta is down", "yes-men",
		"good morning", "go to line 5", "stop words are ignored", "don't forget the index", "approved_by is null",
		"improve the query", "deploy", "approach it differently", "wait", "\xff",
	}},
}

func TestRead(t *testing.T) {
	for _, group := range replies {
		for _, row := range group.texts {
			text, note, _ := strings.Cut(row, " => ")
			if got, want := Read(text), (Reading{group.meaning, note, group.casual}); got != want {
				t.Errorf("Read(%q) = %+v, want %+v", text, got, want)
			}
		}
	}
}

func TestEveryPhraseCanBeTyped(t *testing.T) {
	for phrase, want := range vocabulary() {
		if terms := parse(phrase); len(terms) != 1 || terms[0].sense != want {
			t.Errorf("parse(%q) = %+v, want one term of %+v", phrase, terms, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, group := range replies {
		for _, row := range group.texts {
			text, _, _ := strings.Cut(row, " => ")
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Read(text)
		if !strings.Contains(text, got.Note) || (got.Note != "" && (got.Meaning == Approve || got.Meaning == Message)) {
			t.Errorf("Read(%q) = %+v", text, got)
		}
		for _, doubtful := range []string{
			text + "?", text + " if the backup is done", text + "\nno", "not " + text, "~" + text + "~", "`" + text + "`", "> " + text,
		} {
			if Read(doubtful).Meaning == Approve {
				t.Errorf("%q approves", doubtful)
			}
		}
	})
}
