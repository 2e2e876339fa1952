package driver

import (
	"bytes"
	"slices"
	"strings"
)

const (
	maxStdout = 8 << 20
	maxStderr = 1500 // its end
)

// head keeps the start of what is written to it.
type head struct {
	limit int
	text  strings.Builder
}

func (h *head) Write(p []byte) (int, error) {
	h.text.Write(p[:min(len(p), h.limit-h.text.Len())])
	return len(p), nil
}

func (h *head) String() string { return strings.ToValidUTF8(h.text.String(), "\ufffd") }

// tail keeps the last whole lines of what is written to it.
type tail struct {
	limit int
	data  []byte
	cut   bool
}

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > t.limit {
		t.data, t.cut = slices.Delete(t.data, 0, len(t.data)-t.limit), true
	}
	return len(p), nil
}

func (t *tail) String() string {
	text := string(t.data)
	if t.cut { // half a secret would no longer look like one to mask
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.ToValidUTF8(strings.TrimSpace(text), "\ufffd")
}

// lines hands each whole line that is written to it to read. One that is longer
// than maxStdout is cut.
type lines struct {
	read func(line []byte)
	line []byte
}

func (l *lines) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		l.line = append(l.line, part[:min(len(part), maxStdout-len(l.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			l.read(l.line)
			l.line = l.line[:0]
		}
	}
	return len(p), nil
}
