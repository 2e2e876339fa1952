package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// prompter asks a person at a terminal, or takes the answers from a pipe.
type prompter struct {
	terminal *os.File // nil for a pipe
	editor   *term.Terminal
	out      io.Writer
	piped    *bufio.Reader
}

func newPrompter(in io.Reader, out io.Writer) *prompter {
	if file, ok := in.(*os.File); ok && isTerminal(file) {
		return &prompter{terminal: file, out: out, editor: term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{in, out}, "")}
	}
	return &prompter{piped: bufio.NewReader(in)}
}

func (p *prompter) onTerminal() bool { return p.terminal != nil }

// ask returns the next answer, trimmed. It fails with io.EOF at the end of a
// pipe, or at Ctrl-C or Ctrl-D. Once ctx has ended, it must not be called again.
func (p *prompter) ask(ctx context.Context, question string, secret bool) (string, error) {
	if p.onTerminal() {
		// Raw before the question shows, so that no early paste is echoed.
		fd := int(p.terminal.Fd())
		state, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, state) }() // fails only if the terminal is gone
	}
	var (
		answer string
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		answer, err = p.read(question, secret)
	}()
	select {
	case <-done:
		return answer, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (p *prompter) read(question string, secret bool) (answer string, err error) {
	if !p.onTerminal() {
		for answer == "" && err == nil {
			answer, err = p.piped.ReadString('\n')
			answer = strings.TrimSpace(strings.TrimPrefix(answer, "\uFEFF"))
		}
		if answer != "" {
			err = nil // a last line need not end
		}
		return answer, err
	}
	if secret {
		answer, err = p.editor.ReadPassword(question)
	} else {
		p.editor.SetPrompt(question)
		answer, err = p.editor.ReadLine()
	}
	if errors.Is(err, io.EOF) {
		_, _ = io.WriteString(p.out, "\r\n") // only tidies the screen
	}
	return strings.TrimSpace(answer), err
}

// onLeaving calls leave at Ctrl-D, and discards whatever else is typed. A pipe
// ends as soon as it has given its answers, so its end means nothing.
func (p *prompter) onLeaving(leave func()) {
	if p.onTerminal() {
		go func() {
			_, _ = io.Copy(io.Discard, p.terminal) // a terminal that fails has gone too
			leave()
		}()
	}
}
