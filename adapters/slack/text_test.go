package slack

import "testing"

func TestTypedText(t *testing.T) {
	t.Parallel()
	for wire, want := range map[string]string{
		"a &amp;&amp; List&lt;User&gt;":              "a && List<User>",
		"&amp;lt; &quot; &lt;@U1&gt;":                "&lt; &quot; <@U1>",
		"&gt; approved\nwho wrote that?":             "> approved\nwho wrote that?",
		"~approved~ *now*":                           "~approved~ *now*",
		"<http://a.com|a.com>":                       "a.com",
		"<https://a.com/?x=1&amp;y=:100:>":           "https://a.com/?x=1&y=:100:",
		"<https://a.com/f(1)|the [docs]>":            `[the \[docs\]](https://a.com/f%281%29)`,
		"<https://a.com|approved>":                   "[approved](https://a.com)",
		"<mailto:a@b.io|a@b.io>":                     "a@b.io",
		"<@U1> <@U2|bob> <#C1|ops> <#C2|>":           "@name-of-U1 @bob #ops #C2",
		"<!here> <!subteam^S1|@dba> <!subteam^S2>":   "@here @dba @S2",
		"<!date^1700000000^{date}|14 November>":      "14 November",
		":+1: :+1::skin-tone-2: :-1::tada:":          "👍 👍🏻 👎🎉",
		"ok:+1: :our_logo:":                          "ok👍 :our_logo:",
		"12:100:30 fe80::a:1":                        "12:100:30 fe80::a:1",
		"`:+1: &lt; <http://a.com|a.com>` :+1:":      "`:+1: < a.com` 👍",
		"```\n:x: &amp;\n``` :x: and an unclosed `a": "```\n:x: &\n``` ❌ and an unclosed `a",
	} {
		equal(t, wire, typedText(wire, func(user string) string { return "name-of-" + user }), want)
	}
}

func TestWithoutMention(t *testing.T) {
	t.Parallel()
	for wire, want := range map[string]string{
		"<@U0BOT> approved":         "approved",
		"<@U0BOT|coord>: approved":  "approved",
		"<@U0BOT> :+1:":             ":+1:",
		"<@U0BOT>:+1:":              ":+1:",
		"approved <@U0BOT>":         "approved",
		"tell <@U0BOT> to stop":     "tell to stop",
		"<@U0BOT2> approved":        "<@U0BOT2> approved",
		"&lt;@U0BOT&gt; is its tag": "&lt;@U0BOT&gt; is its tag",
	} {
		got, mentioned := withoutMention(wire, "U0BOT")
		equal(t, wire, got, want)
		equal(t, wire+": mentioned", mentioned, wire != want)
	}
}
