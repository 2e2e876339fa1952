package gateway

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
)

// directTransport serves a request without a network. It cannot stream.
type directTransport struct{ handler http.Handler }

func (t directTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context()) // handlers change it
	if r.Body == nil {
		r.Body = http.NoBody
	}
	defer r.Body.Close()
	answer := &bufferedAnswer{header: http.Header{}}
	t.handler.ServeHTTP(answer, r)
	status := cmp.Or(answer.status, http.StatusOK)
	return &http.Response{
		StatusCode: status, Status: http.StatusText(status), Header: answer.header, Body: io.NopCloser(&answer.Buffer), Request: r,
	}, nil
}

type bufferedAnswer struct {
	bytes.Buffer

	header http.Header
	status int
}

func (a *bufferedAnswer) Header() http.Header { return a.header }

func (a *bufferedAnswer) WriteHeader(status int) { a.status = cmp.Or(a.status, status) }
