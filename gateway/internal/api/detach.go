package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"runtime/debug"
)

// A long poll that stays in its handler keeps the server's buffers, a second goroutine
// and the deep stack of its first read: about 100 KB. So one that has to wait takes the
// connection away from the server, and answers on it later.

// line is the way back to a caller, which a long poll may take over.
type line struct {
	http.ResponseWriter
}

// detachable gives each GET that may wait a line.
func detachable(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.ContentLength == 0 && r.URL.Query().Has("wait") {
			w = &line{w}
		}
		next.ServeHTTP(w, r)
	})
}

// detach takes the connection, if there is one. What the handler then writes is dropped.
func (l *line) detach() (net.Conn, bool) {
	if l == nil {
		return nil, false
	}
	conn, _, err := http.NewResponseController(l.ResponseWriter).Hijack()
	if err != nil {
		return nil, false // a call from within the process
	}
	l.ResponseWriter = nowhere{}
	return conn, true
}

// Unwrap serves [http.ResponseController].
func (l *line) Unwrap() http.ResponseWriter { return l.ResponseWriter }

type nowhere struct{}

func (nowhere) Header() http.Header         { return http.Header{} }
func (nowhere) WriteHeader(int)             {}
func (nowhere) Write(p []byte) (int, error) { return len(p), nil }

// finishOn waits out a poll on a detached connection, answers and closes it.
func (p *poll) finishOn(conn net.Conn, leave func()) {
	defer leave()
	defer conn.Close()
	last := p.follow(context.Background(), conn)
	var body bytes.Buffer
	answer := &http.Response{StatusCode: http.StatusOK, ProtoMajor: 1, ProtoMinor: 1, Close: true, Header: http.Header{"Content-Type": {"application/json"}}}
	if last.err == nil {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		last.err = encoder.Encode(last.value)
	}
	if last.err != nil {
		refusal := p.problem(last.err)
		answer.StatusCode = refusal.Status
		refusal.describe(answer.Header)
		refusal.encode(&body)
	}
	answer.ContentLength, answer.Body = int64(body.Len()), io.NopCloser(&body)
	var packet bytes.Buffer
	if answer.Write(&packet) == nil {
		_, _ = conn.Write(packet.Bytes()) // it fails only if the caller has gone
	}
}

var errPanicked = errors.New("a long poll panicked")

// aside runs fn on a stack of its own, which goes with it, and reports whether it
// returned. Like the server, it lets no one call's panic end the process.
func (p *poll) aside(fn func()) bool {
	done := make(chan bool)
	go func() {
		defer func() {
			cause := recover()
			if cause != nil {
				p.Log.Error(errPanicked.Error(), "cause", cause, "stack", string(debug.Stack()))
			}
			done <- cause == nil
		}()
		fn()
	}()
	return <-done
}
