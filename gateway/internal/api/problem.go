package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
)

const problemType = "application/problem+json"

// Problem is client.Error as huma needs it.
type Problem client.Error

func newProblem(status int, code, detail string) *Problem {
	return &Problem{Status: status, Title: http.StatusText(status), Code: code, Detail: detail}
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return problemType }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	header := http.Header{}
	if p.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(p.RetryAfter))
	}
	if p.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	return header
}

func (p *Problem) describe(header http.Header) {
	maps.Copy(header, p.GetHeaders())
	header.Set("Content-Type", problemType)
}

func (p *Problem) encode(w io.Writer) {
	_ = json.NewEncoder(w).Encode(p) // it fails only if the caller has gone
}

func (p *Problem) write(w http.ResponseWriter) {
	p.describe(w.Header())
	w.WriteHeader(p.Status)
	p.encode(w)
}

// problem translates any error. Only a refusal's own words reach the caller.
func (s *server) problem(err error) *Problem {
	if refusal, ok := fault.As(err); ok {
		p := newProblem(statusOf(refusal.Kind), refusal.Code, refusal.Message)
		p.RetryAfter = int(refusal.RetryAfter.Seconds())
		return p
	}
	switch {
	case errors.Is(err, context.Canceled):
		return newProblem(http.StatusServiceUnavailable, "unavailable", "the call was cut short; try again")
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		s.Log.Warn("the store failed a call", "error", err)
		return newProblem(http.StatusServiceUnavailable, "store_unavailable", "the gateway cannot use its store; try again, and see the gateway's log for the cause")
	}
	s.Log.Error("a call failed", "error", err)
	return newProblem(http.StatusInternalServerError, "internal", "the gateway failed; its log has the cause")
}

func statusOf(kind fault.Kind) int {
	return map[fault.Kind]int{
		fault.Invalid:         http.StatusUnprocessableEntity,
		fault.Unauthenticated: http.StatusUnauthorized,
		fault.Forbidden:       http.StatusForbidden,
		fault.NotFound:        http.StatusNotFound,
		fault.Conflict:        http.StatusConflict,
		fault.RateLimited:     http.StatusTooManyRequests,
	}[kind]
}

// fromHuma words a refusal of huma's. It leaves out the offending values, which
// may be large or secret.
func fromHuma(status int, message string, errs ...error) huma.StatusError {
	const most = 5
	var causes []string
	for _, err := range errs[:min(len(errs), most)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			causes = append(causes, fmt.Sprintf("%.80s: %.200s", detail.Location, detail.Message))
		}
	}
	if len(causes) > 0 {
		message = strings.Join(causes, "; ")
	}
	switch status {
	case http.StatusRequestEntityTooLarge:
		return bodyTooLarge()
	case http.StatusRequestTimeout:
		return newProblem(status, "body_too_slow", fmt.Sprintf("the body did not arrive within the limit of %s; send it again", bodyLimit))
	case http.StatusBadRequest:
		return newProblem(status, "malformed_request", message+". Send one JSON object, as /openapi.json describes")
	case http.StatusUnprocessableEntity:
		return newProblem(status, "invalid_request", message+". See /openapi.json")
	}
	return newProblem(status, strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_"), message)
}

func bodyTooLarge() *Problem {
	return newProblem(http.StatusRequestEntityTooLarge, "body_too_large", "the body is over the limit of 1 MiB; send less")
}

// unknownRoute answers what no route of mux takes.
func unknownRoute(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host}); pattern != "/" {
				allowed = append(allowed, method)
			}
		}
		if len(allowed) == 0 {
			newProblem(http.StatusNotFound, "route_not_found", "this gateway has no such route; /openapi.json lists them").write(w)
			return
		}
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "this route takes "+strings.Join(allowed, " or ")).write(w)
	}
}
