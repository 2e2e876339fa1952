package skill_test

import (
	"encoding/binary"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/coordigent/coordigent/internal/skill"
)

const nightly = `---
name: nightly
display-name: Nightly tests
description: Run the café's tests
cron: "30 2 * * 1-5"
timezone: Europe/Berlin
enabled: true
target: backend/api
max-runtime: 2h30m
---

Run the tests.

---
Report what failed.
`

func nightlySkill() skill.Skill {
	return skill.Skill{
		Name: "nightly", DisplayName: "Nightly tests", Description: "Run the café's tests", Cron: "30 2 * * 1-5", Timezone: "Europe/Berlin",
		Enabled: true, Target: "backend/api", MaxRuntime: 150 * time.Minute, Prompt: "Run the tests.\n\n---\nReport what failed.",
	}
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(nightly) }

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+nightly)))
	for name, text := range map[string]string{
		"plain":           nightly,
		"Notepad":         "\ufeff" + edited("\n", "\r\n"),
		"UTF-16":          string(wide),
		"blank lines":     "\n \n" + nightly + "\n\n",
		"no last newline": strings.TrimSpace(nightly),
		"padded fences":   edited("---\nname", "--- \nname", "30m\n---", "30m\n---\t"),
		"other spellings": edited("display-name", "displayName", "max-runtime: 2h30m", "Max_Runtime: 2H 30M", "true", "Yes"),
		"pasted":          edited(": ", ":\u00a0"),
		"defaults":        edited("name: nightly\n", "", "enabled: true\n", ""),
		"folded":          edited("Run the café's", ">\n  Run the\n  café's"),
	} {
		if got, err := skill.Parse([]byte(text), "nightly"); err != nil || got != nightlySkill() {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	t.Parallel()
	const cron = `"30 2 * * 1-5"`
	for text, want := range map[string]string{
		"":                                   "line 1: the file must start with a header",
		"\nRun the tests.":                   "line 2: the file must start with a header",
		"---\nname: nightly\n":               "line 1: the header that starts here never ends",
		"---\n---\nRun.":                     "line 2: the header must be lines",
		"---\ndescription: d\n---\n \n":      "line 3: a task needs a prompt",
		"---\nname: nightly\n---\nRun.":      "line 1: a task needs a description",
		edited("name: nightly", "name: x"):   `line 2: the name is "x" and the folder is "nightly"`,
		edited("name: nightly", "name: ../"): `line 2: "../" cannot name a task`,
		edited("café", "caf\xe9"):            "line 4 is not valid UTF-8",
		edited("Run the café", "Run: the"):   "line 4: this is not valid YAML",
		edited(cron, "*/5 * * * *"):          "line 5: this is not valid YAML",
		"\n\n" + edited(cron, "@daily"):      "line 7: this is not valid YAML",
		edited(cron, `"30 2 * * *`):          "line 5: this is not valid YAML",
		edited(cron, "“30 2 * * *”"):         "line 5: the cron is in curly quotes",
		edited(cron, "30 25 * * *"):          `line 5: the cron "30 25 * * *" is wrong`,
		edited(cron, "0 0 30 2 *"):           `line 5: the cron "0 0 30 2 *" never fires`,
		edited(cron, `"@every 10ms"`):        `line 5: "@every 10ms" is not an interval`,
		edited(cron, "TZ=UTC 0 0 * * *"):     "line 5: the cron holds a time zone",
		edited("cron:", "schedule:"):         `line 5: "schedule" would have no effect`,
		edited("Europe/Berlin", "Berlin"):    `line 6: "Berlin" is not a time zone`,
		edited("Europe/Berlin", "Local"):     `line 6: "Local" is not a time zone`,
		edited("enabled", "\tenabled"):       "line 7: this is not valid YAML",
		edited("enabled", "...\nenabled"):    "line 8: this is not valid YAML",
		edited("enabled: true", "enabled:"):  `line 7: enabled is ""`,
		edited("enabled", "enable"):          `line 7: "enable" would have no effect`,
		edited("enabled: true", "Cron: x"):   "line 7: `cron` is given twice",
		edited("backend/api", "[api, web]"):  "line 8: target takes one plain value",
		edited("2h30m", "90"):                `line 9: max-runtime is "90"`,
		edited("2h30m", "-1h"):               "line 9: max-runtime is -1h",

		nightly + strings.Repeat("é", 16_000):                        "line 10: the prompt has 16040 characters",
		edited("target", strings.Repeat("# a note\n", 200)+"target"): "line 1: the header is over the limit",
	} {
		if _, err := skill.Parse([]byte(text), "nightly"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFormatWritesTheDocumentedFile(t *testing.T) {
	t.Parallel()
	if got, err := skill.Format(nightlySkill()); err != nil || string(got) != nightly {
		t.Errorf("got %v:\n%s", err, got)
	}
}

func TestNoTextCanChangeAnotherKey(t *testing.T) {
	t.Parallel()
	piece := rapid.SampledFrom([]string{"\n", "\r", "---", "enabled: false", "#", `"`, "'", " ", "null", "~", "*", "!", "é", "\x1b", "\u2028", "“", "1e3", "{", "|"})
	text := rapid.Map(rapid.SliceOfN(piece, 1, 6), func(pieces []string) string { return strings.Join(pieces, "") }).
		Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
	rapid.Check(t, func(t *rapid.T) {
		want := nightlySkill()
		want.Description, want.Prompt = text.Draw(t, "description"), text.Draw(t, "prompt")
		data, err := skill.Format(want)
		if err != nil {
			t.Fatal(err)
		}
		got, err := skill.Parse(data, "nightly")
		for _, s := range []*skill.Skill{&got, &want} {
			s.Description, s.Prompt = strings.Join(strings.Fields(s.Description), " "), strings.Join(strings.Fields(s.Prompt), " ")
		}
		if err != nil || got != want {
			t.Fatalf("got %+v, %v from:\n%s", got, err, data)
		}
	})
}

func TestRewriteKeepsWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	const before = `---
# Ask Dana before changing this.
description: 'Tidy up'
Enabled: yes # off in December
permissions: acceptEdits
tags: [a, b]
extra:
  depth: 2 # levels
---
  Tidy up.


`
	got, err := skill.Rewrite([]byte(before), "tidy", func(s *skill.Skill) { s.Enabled, s.Target = false, "web" })
	if want := strings.NewReplacer("yes", "false", "levels\n", "levels\ntarget: web\n").Replace(before); err != nil || string(got) != want {
		t.Errorf("got %v:\n%s", err, got)
	}
}

func TestReadFileRefusesWhatIsNoTaskFile(t *testing.T) {
	t.Parallel()
	fsys := fstest.MapFS{"big/SKILL.md": {Data: make([]byte, 1<<20)}, "pipe/SKILL.md": {Mode: fs.ModeNamedPipe}}
	for folder, want := range map[string]string{"big": "128 KiB", "pipe": "not an ordinary file"} {
		if _, err := skill.ReadFile(fsys, folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", folder, err, want)
		}
	}
}
