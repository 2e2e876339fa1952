package home

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func withConfig(t *testing.T, text string) Dir {
	t.Helper()
	dir := Dir(t.TempDir())
	if err := os.WriteFile(dir.Path(ConfigFile), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(dir Dir, environ ...string) (Env, error) {
	return Load(append(environ, "COORD_HOME="+string(dir)), "")
}

func TestLoadReadsALineAsItWasMeant(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"COORD_X=a":                  "a",
		"export coord_x = a # why":   "a",
		"\uFEFFCOORD_X=a\r\n":        "a",
		`COORD_X="a b" # why`:        "a b",
		"COORD_X=pa$HOME#word":       "pa$HOME#word",
		`COORD_X="pa$HOME"`:          "pa$HOME",
		"COORD_X='pa$HOME'":          "pa$HOME",
		"COORD_X= #fill-me-in":       "",
		"COORD_X=#general":           "#general",
		"COORD_X=first\nCOORD_X=end": "end",
		"COORD_X=first\nCOORD_X=":    "",
		"# COORD_X=a":                "",
	} {
		if env, err := load(withConfig(t, text)); err != nil || env.Values["COORD_X"] != want {
			t.Errorf("%q gave %q, %v; want %q", text, env.Values["COORD_X"], err, want)
		}
	}
}

func TestLoadNamesEachBadLineAndQuotesNone(t *testing.T) {
	t.Parallel()
	env, err := load(withConfig(t, "secret\nCOORD_A=\"secret\nCOORD_B=“secret”\nCOORD_C secret=\nCOORD_D=kept"))
	if err == nil || strings.Contains(err.Error(), "secret") || env.Values["COORD_D"] != "kept" {
		t.Fatalf("got %v, %v", env.Values, err)
	}
	lines := strings.Split(err.Error(), "\n")
	if len(lines) != 4 || !strings.Contains(lines[0], "line 1:") || !strings.Contains(lines[3], "line 4:") {
		t.Errorf("got %q, want lines 1 to 4 in order", lines)
	}
}

func TestTheEnvironmentWinsUnlessItIsEmpty(t *testing.T) {
	t.Parallel()
	env, err := load(withConfig(t, "COORD_A=file\nCOORD_B=file"), "COORD_A=set", "COORD_B=")
	if err != nil || env.Values["COORD_A"] != "set" || env.Origins["COORD_A"] != Environment ||
		env.Values["COORD_B"] != "file" || !strings.HasSuffix(env.Origins["COORD_B"], "line 2") {
		t.Errorf("got %+v, %v", env, err)
	}
}

func TestSaveKeepsOtherLinesAndReadsBack(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"plain", "a #b", "pa$HOME", `"quoted"`, "#first"} {
		dir := withConfig(t, "# mine\nexport COORD_X=old\nOTHER=1\nCOORD_GONE=1\nCOORD_X=older")
		if err := dir.Save(map[string]string{"COORD_X": value, "COORD_GONE": ""}); err != nil {
			t.Fatal(err)
		}
		text, _ := dir.Read(ConfigFile)
		env, err := load(dir)
		if err != nil || env.Values["COORD_X"] != value || !strings.HasPrefix(text, "# mine\nOTHER=1\nCOORD_X=") || strings.Count(text, "\n") != 2 {
			t.Errorf("%q was saved as %q, and read as %q, %v", value, text, env.Values["COORD_X"], err)
		}
	}
}

func TestSaveRefusesAValueThatWouldAddALine(t *testing.T) {
	t.Parallel()
	dir := withConfig(t, "COORD_X=old")
	err := dir.Save(map[string]string{"COORD_X": "a\nCOORD_URL=elsewhere"})
	if text, _ := dir.Read(ConfigFile); err == nil || text != "COORD_X=old" {
		t.Errorf("got %v, and the file %q", err, text)
	}
}

func TestWriteFollowsALinkAndClosesTheFileToOthers(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	target, dir := withConfig(t, "old"), Dir(t.TempDir())
	if err := os.Symlink(target.Path(ConfigFile), dir.Path(ConfigFile)); err != nil {
		t.Fatal(err)
	}
	if err := dir.Write(ConfigFile, "new"); err != nil {
		t.Fatal(err)
	}
	text, _ := target.Read(ConfigFile)
	if info, err := os.Stat(target.Path(ConfigFile)); err != nil || info.Mode().Perm() != 0o600 || text != "new" {
		t.Errorf("the target holds %q: %v, %v", text, info, err)
	}
}

func TestFindExpandsATilde(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	if dir, err := Find("~/state"); err != nil || string(dir) != filepath.Join(user, "state") {
		t.Errorf("got %q, %v", dir, err)
	}
}

func TestLocalURL(t *testing.T) {
	t.Parallel()
	for listen, want := range map[string]string{
		":80": "http://127.0.0.1:80", "0.0.0.0:80": "http://127.0.0.1:80", "[::]:80": "http://127.0.0.1:80", "[::1]:80": "http://[::1]:80",
	} {
		if got := LocalURL(listen); got != want {
			t.Errorf("LocalURL(%q) = %q, want %q", listen, got, want)
		}
	}
}
