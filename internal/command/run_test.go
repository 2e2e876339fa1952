//go:build unix

package command

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// TestMain lets the test binary play a caller of Run, and the command it runs.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "play-caller":
		playCaller()
	case "play-command":
		playCommand()
	default:
		os.Exit(m.Run())
	}
}

// playCaller passes a signal to Run only once the command has had its say on
// the terminal's copy, so that two copies cannot merge into one.
func playCaller() {
	caught, release, signals := make(chan os.Signal, 4), make(chan os.Signal, 1), make(chan os.Signal)
	signal.Notify(caught, syscall.SIGINT)
	signal.Notify(release, syscall.SIGTERM)
	go func() {
		first, second := <-caught, <-release
		signals <- first
		signals <- second
	}()
	result, err := Run([]string{os.Args[0], "play-command"}, "", os.Stdin, os.Stdout, os.Stderr, signals)
	fmt.Println("ended", result.ExitCode, err)
}

func playCommand() {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	fmt.Println("read", strings.TrimSpace(line), term.IsTerminal(0), term.IsTerminal(1))
	// Signals sent close together may arrive in either order.
	interrupts, terminated := 0, false
	for interrupts == 0 || !terminated || len(signals) > 0 {
		if <-signals == syscall.SIGTERM {
			terminated = true
			continue
		}
		interrupts++
		fmt.Println("interrupted")
	}
	fmt.Println("interrupts", interrupts)
}

func startCaller(t *testing.T, start func(*exec.Cmd) io.Reader) (caller *os.Process, expect func(prefix, want string)) {
	t.Helper()
	cmd := exec.Command(os.Args[0], "play-caller")
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	output := bufio.NewScanner(start(cmd))
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	return cmd.Process, func(prefix, want string) {
		t.Helper()
		for output.Scan() {
			if _, got, found := strings.Cut(output.Text(), prefix); found {
				if strings.TrimSpace(got) != want {
					t.Fatalf("%s %s, want %s", prefix, got, want)
				}
				return
			}
		}
		t.Fatalf("the output ended before %q", prefix)
	}
}

func TestCommandReadsTheTerminalAndGetsCtrlCOnce(t *testing.T) {
	var terminal *os.File
	caller, expect := startCaller(t, func(cmd *exec.Cmd) io.Reader {
		var err error
		terminal, err = pty.Start(cmd)
		must(t, err)
		t.Cleanup(func() { _ = terminal.Close() })
		return terminal
	})
	_, err := terminal.WriteString("hello\n")
	must(t, err)
	expect("read", "hello true true")
	_, err = terminal.WriteString("\x03")
	must(t, err)
	expect("interrupted", "")
	must(t, caller.Signal(syscall.SIGTERM))
	expect("interrupts", "1")
	expect("ended", "0 <nil>")
}

func TestInterruptIsForwardedWithoutATerminal(t *testing.T) {
	caller, expect := startCaller(t, func(cmd *exec.Cmd) io.Reader {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Stdin = strings.NewReader("hello\n")
		output, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		return output
	})
	expect("read", "hello false false")
	must(t, caller.Signal(syscall.SIGINT))
	must(t, caller.Signal(syscall.SIGTERM))
	expect("interrupted", "")
}

func TestScriptWithoutShebangGetsItsStreamsAndStatus(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "job"), `cat - here; echo "$1" >&2; exit 3`, 0o700)
	write(t, filepath.Join(dir, "here"), " and folder", 0o600)
	var stdout, stderr strings.Builder
	got, err := Run([]string{"./job", "$a *"}, dir, strings.NewReader("input"), &stdout, &stderr, nil)
	if err != nil || got != (Result{ExitCode: 3}) || stdout.String() != "input and folder" || stderr.String() != "$a *\n" {
		t.Errorf("got %+v, %v, %q and %q", got, err, &stdout, &stderr)
	}
}

func TestDeathBySignalIsReportedThoughInputNeverEnds(t *testing.T) {
	input, feed := io.Pipe()
	defer func() { _ = feed.Close() }()
	signals := make(chan os.Signal, 1)
	signals <- syscall.SIGTERM
	close(signals)
	got, err := Run([]string{"cat"}, "", input, nil, nil, signals)
	if want := (Result{ExitCode: 143, Signal: "SIGTERM"}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestWhatCannotStartIsAnError(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "foreign"), "\x00\x01\x02", 0o700)
	write(t, filepath.Join(dir, "orphan"), "#!/no/such/shell\n", 0o700)
	for program, want := range map[string]error{"./foreign": ErrNotExecutable, "./orphan": ErrNotFound, "./gone": ErrNotFound} {
		if _, err := Run([]string{program}, dir, nil, nil, nil, nil); !errors.Is(err, want) {
			t.Errorf("%s fails with %v, want %v", program, err, want)
		}
	}
}
