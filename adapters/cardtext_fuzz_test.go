package adapters

import (
	"strings"
	"testing"
	"unicode"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/safetext"
)

// Whatever a request says, its card fits a message, hides nothing, and shows the
// whole command or says where that is.
func FuzzCard(f *testing.F) {
	f.Add("Drop users.fax", "1,204 rows", "./migrate.sh", "/srv", "no", uint8(0))
	f.Add("a\n✅ Approved", "\u202eevil", "ls \x1b[2K\r\u200b", "/a\nb", "\x00", uint8(1))
	f.Add("👩‍👩‍👧", "token=hunter2hunter2 ", "\u200b", "\xff", "é́", uint8(255))
	f.Add("T", "a few words of a reason ", "echo a && ", "dir/", "a note ", uint8(150))
	hides := func(r rune) bool {
		return r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069' || unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	f.Fuzz(func(t *testing.T, title, detail, command, dir, note string, times uint8) {
		long := func(text string) string { return strings.Repeat(text, 1+min(int(times), 6000/(len(text)+1))) }
		r := approvals.Request{
			ID: "7k2m9xqp", Title: long(title), Detail: long(detail), Outcome: approvals.Outcome{Note: long(note)},
			Action: approvals.Action{Text: long(command), Dir: long(dir)},
		}
		laid, attached := layOut(r), ""
		if !laid.whole {
			attached = fullText(r)
		}
		exact := strings.TrimSpace(safetext.Exact(r.Action.Text))
		for _, r.Status = range []approvals.Status{approvals.Pending, approvals.Denied} {
			doc := laid.card(r).Text
			switch text := doc.String(); {
			case !doc.Fits():
				t.Errorf("the card does not fit: %q", text)
			case strings.ContainsFunc(text+attached, hides):
				t.Errorf("a character hides text in %q", text+attached)
			case strings.Contains(doc[0].String(), "\n") || !strings.HasPrefix(text, headline(r)):
				t.Errorf("the headline is %q", doc[0].String())
			case !strings.Contains(text, exact) && (!strings.Contains(text, "attached below") || !strings.Contains(attached, exact)):
				t.Errorf("the command cannot be read in %q", text)
			}
		}
	})
}
