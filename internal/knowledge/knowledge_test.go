package knowledge_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/knowledge"
)

type files map[string]string

func (f files) in(tb testing.TB, dir string) string {
	tb.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func search(tb testing.TB, dir, question string, maxChars int) []knowledge.Section {
	tb.Helper()
	found, err := knowledge.Search(tb.Context(), dir, question, maxChars)
	if err != nil {
		tb.Fatal(err)
	}
	return found
}

func cited(found []knowledge.Section) (all []string) {
	for _, s := range found {
		all = append(all, s.File+"#"+s.Heading)
	}
	return all
}

// handbook has 200 files. Most are filler that uses the questions' other words.
func handbook(tb testing.TB) string {
	all := files{
		"billing/policy.md": "# Billing\n\n## Invoices\nSent monthly.\n\n## Refunds\nA customer is refunded within 14 days.\n",
		"ops/keys.md":       "# Keys\nWe rotate the signing certificate every spring.\n",
		"ops/failover.txt":  "Promote the replica, then move the address.\n",
		"config.yaml":       "max_retry_count: 7\nidleHTTPTimeout: 30s\n",
		"places.md":         "# Lunch\nThe Café Zürich is next door, and takes orders on GitHub.\n",
		"zh.md":             "# 运维\n## 备份\n数据库每天凌晨备份一次。\n## 宠物\n办公室里有猫和狗。\n",
		"ja.md":             "# 手順\n## 公開\nデプロイは金曜日に行いません。\n## 休暇\n申請は前日までです。\n",
		"ko.md":             "# 안내\n비밀번호는 매달 바꿉니다.\n",
	}
	words := strings.Fields("the a how we customer team days service count time long review deploy database every signing move take report plan")
	random := rand.New(rand.NewPCG(1, 2))
	for i := len(all); i < 200; i++ {
		var text strings.Builder
		for part := range 6 {
			fmt.Fprintf(&text, "## Part %d\n", part)
			for range 120 {
				text.WriteString(words[random.IntN(len(words))] + " ")
			}
			text.WriteString("\n\n")
		}
		all[fmt.Sprintf("notes/%d/%d.md", i%9, i)] = text.String()
	}
	return all.in(tb, tb.TempDir())
}

func TestTheRightSectionOf200FilesComesFirst(t *testing.T) {
	dir := handbook(t)
	for question, want := range map[string]string{
		"How long does refunding a customer take?": "billing/policy.md#Billing > Refunds",
		"When are certificates rotated?":           "ops/keys.md#Keys",
		"What is our database failover plan?":      "ops/failover.txt#",
		"how many retries?":                        "config.yaml#",
		"maxRetryCount":                            "config.yaml#",
		"the http timeout":                         "config.yaml#",
		"where is cafe zurich":                     "places.md#Lunch",
		"github":                                   "places.md#Lunch",
		"数据库什么时候备份？":                               "zh.md#运维 > 备份",
		"猫":                                        "zh.md#运维 > 宠物",
		"ﾃﾞﾌﾟﾛｲはいつですか":                             "ja.md#手順 > 公開",
		"비밀번호를 언제":                                 "ko.md#안내",
	} {
		if got := cited(search(t, dir, question, 6000)); len(got) == 0 || got[0] != want {
			t.Errorf("%q found %q, want %q first", question, got, want)
		}
	}
	for _, question := range []string{"How do we feed the giraffes?", "what is the", "", "天気はどうですか"} {
		if got := cited(search(t, dir, question, 6000)); got != nil {
			t.Errorf("%q found %q", question, got)
		}
	}
	if got := cited(search(t, dir, "customer refunds", 6000)); len(got) != 1 {
		t.Errorf("a word that is everywhere brought in %q", got)
	}
}

func TestHeadingsAndFileNamesOutweighText(t *testing.T) {
	dir := files{"a.md": "# One\nquota here\n", "quota.md": "# Two\nwords here\n", "z.md": "# Quota\nwords here\n"}.in(t, t.TempDir())
	if got, want := cited(search(t, dir, "quota", 1000)), []string{"z.md#Quota", "quota.md#Two", "a.md#One"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdownIsDividedAtItsHeadings(t *testing.T) {
	const fenced = "```sh\n# no heading\n```\n\n- ~~~\n  # nor this\n  ~~~"
	dir := files{"guide.md": "---\ntitle: x\n---\n# Top #\n" + fenced + "\n\n### Deep\ndeep\n\nUnder\nlined\n-----\nsecond\n# Empty\n## Last\nend"}.in(t, t.TempDir())
	got := search(t, dir, "guide", 1000)
	want := []knowledge.Section{
		{File: "guide.md", Text: "---\ntitle: x\n---"},
		{File: "guide.md", Heading: "Top", Text: fenced},
		{File: "guide.md", Heading: "Top > Deep", Text: "deep"},
		{File: "guide.md", Heading: "Top > Under lined", Text: "second"},
		{File: "guide.md", Heading: "Empty > Last", Text: "end"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestALongSectionIsSplitAndTheLimitHolds(t *testing.T) {
	filler := strings.Repeat("Nothing häppens in this sentence. ", 400)
	dir := files{"log.md": "# Log\n" + filler + "The boiler burst. " + filler, "wall.txt": strings.Repeat("字", 5000)}.in(t, t.TempDir())
	for _, limit := range []int{300, 1000, 8000} {
		if got := search(t, dir, "boiler", limit); len(got) != 1 || got[0].Heading != "Log" || !strings.Contains(got[0].Text, "The boiler burst.") {
			t.Errorf("within %d: %q", limit, got)
		}
	}
	for _, limit := range []int{0, 5, 40, 300, 8000} {
		for _, question := range []string{"sentence", "字"} {
			chars := 0
			for _, s := range search(t, dir, question, limit) {
				chars += utf8.RuneCountInString(s.File + s.Heading + s.Text)
			}
			if chars > limit || chars == 0 && limit >= 40 {
				t.Errorf("%q within %d gave %d characters", question, limit, chars)
			}
		}
	}
}

func TestOnlyTheFoldersOwnTextIsRead(t *testing.T) {
	outside := files{"private.md": "walrus"}.in(t, t.TempDir())
	dir := files{
		".env": "walrus", ".git/notes": "walrus", "app/node_modules/x/README.md": "walrus", "photo.png": "\x89PNG\x00 walrus",
		"huge.txt": strings.Repeat("walrus ", 200_000), "windows.md": "\xff\xfe#\x00 \x00A\x00\r\x00\n\x00w\x00a\x00l\x00r\x00u\x00s\x00",
	}.in(t, t.TempDir())
	for link, target := range map[string]string{"out": outside, "out.md": filepath.Join(outside, "private.md"), "env.txt": ".env", "loop": "."} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	if got := cited(search(t, dir, "walrus", 9000)); !slices.Equal(got, []string{"windows.md#A"}) {
		t.Errorf("found %q", got)
	}
	files{"private.md": "narwhal"}.in(t, outside)
	if got := cited(search(t, filepath.Join(dir, "out"), "narwhal", 9000)); len(got) != 1 {
		t.Errorf("after an edit, in a folder named by a link, found %q", got)
	}
}

func TestALargeMarkdownFileIsSearched(t *testing.T) {
	dir := files{"manual.md": strings.Repeat(" ", 1<<20) + "\n# Animals\nwalrus"}.in(t, t.TempDir())
	if got := cited(search(t, dir, "walrus", 9000)); !slices.Equal(got, []string{"manual.md#Animals"}) {
		t.Errorf("found %q", got)
	}
}

func TestASearchSaysWhyItCannotGoOn(t *testing.T) {
	large := files{}
	for i := range 33 {
		large[fmt.Sprint(i)] = strings.Repeat(" ", 1<<20)
	}
	dir := large.in(t, t.TempDir())
	latin1 := files{"menu.md": "# Menu\ncaf\xe9"}.in(t, t.TempDir())
	for folder, want := range map[string]string{
		dir: "smaller folder", filepath.Join(dir, "gone"): "restore it",
		latin1: "menu.md in the knowledge folder " + latin1 + ": line 2 is not valid UTF-8",
	} {
		if _, err := knowledge.Search(t.Context(), folder, "x", 100); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := knowledge.Search(ctx, dir, "x", 100); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSearch(b *testing.B) {
	dir := handbook(b)
	for b.Loop() {
		search(b, dir, "How long does refunding a customer take?", 6000)
	}
}
