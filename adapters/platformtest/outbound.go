package platformtest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/standin"
)

// Card returns a question with the buttons "Approve" and "Deny", whose ref is "r1".
func Card() adapters.Content {
	return adapters.Content{
		Text: richtext.Doc{richtext.Line(richtext.Strong("Drop users.fax?")), richtext.Pre("./migrate.sh")},
		Buttons: [][]adapters.Button{{
			{Label: "Approve", Verb: adapters.VerbApprove, Ref: "r1"},
			{Label: "Deny", Verb: adapters.VerbDeny, Ref: "r1"},
		}},
	}
}

// Words returns content that is only text.
func Words(text string) adapters.Content { return adapters.Content{Text: richtext.Text(text)} }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shows compares words, since each platform has its own way to space blocks.
func shows(t *testing.T, m standin.Message, doc richtext.Doc) {
	t.Helper()
	equal(t, "visible words", strings.Fields(m.Text), strings.Fields(doc.String()))
	if len(m.Pings) > 0 {
		t.Errorf("the message pings %v", m.Pings)
	}
}

func labels(m standin.Message) (labels []string) {
	for _, b := range m.Buttons {
		labels = append(labels, b.Label)
	}
	return labels
}

func postShows(t *testing.T, r *Rig) {
	const link = "https://example.com/runs?a=1&b=2"
	content := Card()
	content.Text = append(content.Text,
		richtext.Line(richtext.Plain("see "), richtext.Span{Text: "the run", URL: link, Style: richtext.Bold | richtext.Italic}).Spaced(),
		richtext.Block{Kind: richtext.Quote, Spans: []richtext.Span{{Text: "was\n", Style: richtext.Strike}, richtext.Mono("fax")}},
		richtext.Block{Kind: richtext.Preformatted, Lang: "c++", Spans: []richtext.Span{{Text: "if (a) {\n  b();\n}"}}},
	)
	for _, chat := range []string{r.User, r.Server.NewGroup("ops")} {
		m := r.Post(adapters.Place{Chat: chat}, content)
		shows(t, m, content.Text)
		equal(t, "from the bot", m.FromBot(), true)
		equal(t, "links", m.Links, []string{link})
		equal(t, "buttons", labels(m), []string{"Approve", "Deny"})
		equal(t, "code keeps its layout", strings.Contains(m.Text, "{\n  b();\n}"), true)
	}
}

func replyFollows(t *testing.T, r *Rig) {
	group := r.Server.NewGroup("ops")
	parent := r.Server.Say(standin.Say{User: r.User, Chat: group, Text: "status?"})
	m := r.Post(adapters.Place{Chat: group, ReplyTo: adapters.MessageID(parent.ID)}, Words("green"))
	equal(t, "parent", m.ReplyTo, parent.ID)
	equal(t, "the parent's id comes first", adapters.MessageID(parent.ID).Before(adapters.MessageID(m.ID)), true)
}

func editReplaces(t *testing.T, r *Rig) {
	id := adapters.MessageID(r.Post(adapters.Place{Chat: r.User}, Card()).ID)
	ended := Words("Approved by Alice")
	for range 2 {
		r.Pace(r.User)
		must(t, r.Platform.Edit(t.Context(), r.User, id, ended))
		shows(t, r.Seen(r.User, id), ended.Text)
		equal(t, "buttons", labels(r.Seen(r.User, id)), nil)
	}
}

func attachArrives(t *testing.T, r *Rig) {
	parent := r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: "show me"})
	script := strings.Repeat("echo '<é & \u202e>'\r\n", 5000)
	at := adapters.Place{Chat: r.User, ReplyTo: adapters.MessageID(parent.ID)}
	id, err := r.Platform.Attach(t.Context(), at, "command.txt", []byte(script))
	must(t, err)
	files := r.Server.Transcript().Find(func(m standin.Message) bool { return m.FileName == "command.txt" })
	if len(files) != 1 {
		t.Fatalf("%d files arrived, want 1", len(files))
	}
	equal(t, "the file is whole", files[0].File == script, true)
	equal(t, "parent", files[0].ReplyTo, parent.ID)
	if id != "" {
		equal(t, "id", string(id), files[0].ID)
	}
}

func receiptsShow(t *testing.T, r *Rig) {
	id := adapters.MessageID(r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: "use v2"}).ID)
	must(t, r.Platform.React(t.Context(), r.User, id, adapters.Queued))
	queued := r.Seen(r.User, id).Reactions
	r.Pace(r.User)
	must(t, r.Platform.React(t.Context(), r.User, id, adapters.Delivered))
	if delivered := r.Seen(r.User, id).Reactions; len(queued) == 0 || len(delivered) == 0 || slices.Equal(queued, delivered) {
		t.Errorf("queued shows as %v, and delivered as %v", queued, delivered)
	}
}

func noTopics(t *testing.T, r *Rig) {
	id, err := r.Platform.OpenTopic(t.Context(), r.Server.NewGroup("ops"), "api and web")
	must(t, err)
	equal(t, "topic", id, "")
}

func literalText(t *testing.T, r *Rig) {
	const text = "<!channel> <@U012AB> @here @everyone @alice_smith /approve <b>x</b> </pre> List<User> a && b &amp; &#65; " +
		"snake_case_name *x* _y_ ~z~ `q` ``` [a](b) <https://example.com|c> :smile: \"é\" 👍🏽"
	docs := []richtext.Doc{
		richtext.Text(text),
		{richtext.Line(richtext.Strong(text))},
		{richtext.Line(richtext.Mono(text))},
		{richtext.Pre(text)},
		{{Kind: richtext.Quote, Spans: []richtext.Span{{Text: text}}}},
		{richtext.Line(richtext.Plain("@"), richtext.Strong("alice_smith"))},
		richtext.Text(strings.Repeat("@alice_smith ", 250)),
	}
	for _, doc := range docs {
		shows(t, r.Post(adapters.Place{Chat: r.Server.NewUser("Bob")}, adapters.Content{Text: doc}), doc)
	}
}

func atTheLimits(t *testing.T, r *Rig) {
	var blocks richtext.Doc
	for i := range richtext.MaxBlocks {
		blocks = append(blocks, richtext.Block{Kind: richtext.Kind(i % 3), Gap: true, Spans: []richtext.Span{{Text: strings.Repeat("<", 95)}}})
	}
	var styled []richtext.Span
	for i := range richtext.MaxStyled {
		styled = append(styled, richtext.Span{Text: "word", Style: 1 << (i % 4)}, richtext.Plain(" "))
	}
	link := "https://example.com/?"
	link += strings.Repeat("&", richtext.MaxURLBytes-len(link))
	var buttons [][]adapters.Button
	for i := range 8 {
		button := func(verb adapters.Verb) adapters.Button {
			return adapters.Button{Label: strings.Repeat("é", 60), Verb: verb, Ref: fmt.Sprintf("%050d", i)}
		}
		buttons = append(buttons, []adapters.Button{button("abcdefghij"), button("klmnopqrst")})
	}

	for _, doc := range []richtext.Doc{
		richtext.Text(strings.Repeat("&", richtext.MaxLen)),
		richtext.Text(strings.Repeat("😀", richtext.MaxLen/2)),
		{richtext.Pre(strings.Repeat("語", richtext.MaxLen))},
		{richtext.Line(richtext.Span{Text: strings.Repeat(">", richtext.MaxLen), URL: link})},
		{richtext.Line(styled...)},
		blocks,
	} {
		m := r.Post(adapters.Place{Chat: r.Server.NewUser("Bob")}, adapters.Content{Text: doc, Buttons: buttons})
		shows(t, m, doc)
		equal(t, "buttons", len(m.Buttons), 16)
	}
}

func invitation(t *testing.T, r *Rig) {
	const code = "K7QM2XPA"
	if got := r.Platform.Command("link " + code); !strings.HasSuffix(got, "link "+code) {
		t.Errorf("the command %q lacks its words", got)
	}
	if got := r.Platform.PairingLink(t.Context(), code); got != "" && !strings.Contains(got, code) {
		t.Errorf("the link %q lacks the code", got)
	}
	equal(t, "name", r.Platform.Name(), r.Server.Platform())
}
