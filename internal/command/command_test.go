//go:build unix

package command

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string, mode os.FileMode) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), mode))
}

// project makes a folder of scripts and data, with stand-ins for well-known
// programs as all of PATH.
func project(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name := range strings.FieldsSeq("sh bash python3.12 perl psql mysql make kubectl env sudo nice timeout tail tool uv") {
		write(t, filepath.Join(dir, "bin", name), "\x7fELF\x00", 0o700)
	}
	for name := range strings.FieldsSeq("run.sh sub/run.sh sub/deep/run.sh bin/deploy") {
		write(t, filepath.Join(dir, name), "#!/bin/sh\necho "+name, 0o700)
	}
	for name := range strings.FieldsSeq("job a.sql b.sql app.log app.db pod.yaml Makefile sub/Makefile sub/job") {
		write(t, filepath.Join(dir, name), name, 0o600)
	}
	write(t, filepath.Join(dir, "hook"), "#!/bin/sh", 0o600)
	must(t, os.Symlink("sub/deep", filepath.Join(dir, "link")))
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe.sh"), 0o700))
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	return dir
}

func TestScriptsThatACommandNames(t *testing.T) {
	dir := project(t)
	t.Setenv("SCRIPTS", "sub")
	check := func(argv []string, want string) {
		t.Helper()
		got, err := Describe(argv, dir)
		var paths []string
		for _, script := range got.Scripts {
			paths = append(paths, script.Path)
		}
		if err != nil || strings.Join(paths, " ") != want {
			t.Errorf("%q binds %q, %v; want %q", argv, paths, err, want)
		}
	}
	for line, want := range map[string]string{
		"./run.sh app.db b.sql a.sql run.sh": "run.sh b.sql a.sql",
		"bin/tool":                           "bin/tool",
		"deploy":                             "bin/deploy",
		"link/../run.sh":                     "sub/run.sh",
		"tool hook --file=a.sql -fb.sql missing.sh sub": "hook a.sql b.sql",
		"tail -f app.log":                                  "",
		"bash pipe.sh /dev/zero":                           "",
		"bash -eo pipefail job -c app.log":                 "job",
		"python3.12 -W ignore -u job app.db":               "job",
		"python3.12 -m tool app.db":                        "",
		"perl -ne print app.log":                           "",
		"psql -qf job -o app.log":                          "job",
		"kubectl apply --filename=pod.yaml":                "pod.yaml",
		"make -fjob":                                       "job",
		"make -C sub all":                                  "sub/Makefile",
		"sudo -u bob env A=b nice -n 5 timeout 9 bash job": "job",
		"uv run --with x run.sh a.sql":                     "run.sh a.sql",
		"env -C sub -- ./run.sh":                           "sub/run.sh",
	} {
		check(strings.Fields(line), want)
	}
	for line, want := range map[string]string{
		"./run.sh > a.sql 2>> app.log":                    "run.sh",
		"cd sub && ./run.sh":                              "sub/run.sh",
		"cd sub || exit; bash 'job'":                      "sub/job",
		"(cd sub; ./run.sh); . job":                       "sub/run.sh job",
		"tool && cd sub; ./run.sh":                        "run.sh sub/run.sh",
		"if tool; then cd sub; fi; source job":            "job sub/job",
		"mysql prod < job; tool < a.sql <app.log":         "job a.sql",
		"bash run.sh < app.log":                           "run.sh",
		"tail a.sql | psql":                               "a.sql",
		`for f in *.sql; do psql -f "$f"; done`:           "a.sql b.sql",
		`A=$(./run.sh) tool <(bash job) "$(deploy)"`:      "run.sh job bin/deploy",
		`bash "$SCRIPTS/job"; S=run.sh; $S`:               "sub/job run.sh",
		`sudo sh -c "cd sub; eval './run.sh now'"`:        "sub/run.sh",
		"chmod +x job; ./job":                             "job",
		"./run.sh\nthis does ) not parse":                 "run.sh",
		"bash < pipe.sh; tool pipe.sh/* $((1/0)) ${a:=b}": "",
	} {
		check([]string{"sh", "-ec", line}, want)
	}
}

func TestDescriptionFollowsLinksAndContent(t *testing.T) {
	dir := project(t)
	t.Chdir(dir)
	realDir, err := filepath.EvalSymlinks(dir)
	must(t, err)
	for _, content := range []string{"SELECT 1", "DROP TABLE users"} {
		write(t, "a.sql", content, 0o600)
		got, err := Describe([]string{"psql", "-f", "../../a.sql"}, "link")
		must(t, err)
		want := Script{filepath.Join(realDir, "a.sql"), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
		if got.Dir != filepath.Join(realDir, "sub/deep") || len(got.Scripts) != 1 || got.Scripts[0] != want {
			t.Errorf("got %+v, want the script %+v", got, want)
		}
	}
}

func TestWhatCannotRunIsRefusedWithItsFix(t *testing.T) {
	dir := project(t)
	write(t, filepath.Join(dir, "dos"), "#!/bin/sh\r\n", 0o700)
	write(t, filepath.Join(dir, "orphan"), "#!/no/such/shell -e\n", 0o700)
	write(t, filepath.Join(dir, "bin/locked"), "", 0o600)
	for _, c := range []struct {
		program string
		want    error
		fix     string
	}{
		{"", ErrNotFound, "give a program"},
		{"nothing", ErrNotFound, "install it"},
		{"./nothing", ErrNotFound, "check the path"},
		{"run.sh", ErrNotFound, "./run.sh"},
		{"tool hunter2", ErrNotFound, "sh -c"},
		{"./orphan", ErrNotFound, "/no/such/shell"},
		{"./job", ErrNotExecutable, "chmod +x"},
		{"locked", ErrNotExecutable, "chmod +x"},
		{"./sub", ErrNotExecutable, "folder"},
		{"./pipe.sh", ErrNotExecutable, "special file"},
		{"./dos", ErrNotExecutable, "LF line endings"},
	} {
		_, err := Describe([]string{c.program}, dir)
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.fix) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q fails with %v, want %v and %q", c.program, err, c.want, c.fix)
		}
	}
	if _, err := Describe([]string{"tool"}, filepath.Join(dir, "job")); err == nil {
		t.Error("a file is taken for a folder")
	}
	t.Setenv("AGAIN", `eval "$AGAIN"`)
	if _, err := Describe([]string{"sh", "-c", `eval "$AGAIN"`}, dir); err == nil {
		t.Error("a line that never ends is described")
	}
}
