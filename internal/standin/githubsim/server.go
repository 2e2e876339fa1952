// Package githubsim is a stand-in for GitHub: the part of its REST API that the
// gateway reads, and the payloads of its webhooks. It fails a test whose client
// calls while it is rate limited, or shows its token to the host of a log.
package githubsim

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is the one that the stand-in accepts.
const Token = "stand-in-token-for-github"

// Server is a running stand-in.
type Server struct {
	URL string // of the API

	tb       testing.TB
	filesURL string

	mu     sync.Mutex
	serial int64
	clock  time.Time
	repos  map[string]*Repo
	pulls  []*Pull
	logs   map[string]string // by job

	checks, runs, statuses latest

	counts    Counts
	hidden    string
	limit     *Limit
	heldUntil time.Time
}

// latest holds the last result of each name, by commit.
type latest map[string]map[string]check

func (l latest) put(sha, name string, c check) {
	if l[sha] == nil {
		l[sha] = map[string]check{}
	}
	l[sha][name] = c
}

// Counts are those of the API's answers.
type Counts struct{ Charged, NotModified, Limited int }

// Limit is a rate limit.
type Limit struct {
	Secondary bool
	For       time.Duration // whole seconds
}

// New starts a stand-in, which ends with the test.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, repos: map[string]*Repo{}, logs: map[string]string{}, checks: latest{}, runs: latest{}, statuses: latest{}}
	api, files := httptest.NewServer(s.guard(s.routes())), httptest.NewServer(http.HandlerFunc(s.serveLog))
	tb.Cleanup(api.Close)
	tb.Cleanup(files.Close)
	s.URL, s.filesURL = api.URL, files.URL
	return s
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Counts returns the counts so far.
func (s *Server) Counts() Counts {
	defer s.lock()()
	return s.counts
}

// Throttle has the next call meet a limit.
func (s *Server) Throttle(limit Limit) {
	defer s.lock()()
	s.limit = &limit
}

// Hide refuses the paths that end so, as to a token that lacks a permission.
func (s *Server) Hide(suffix string) {
	defer s.lock()()
	s.hidden = suffix
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"message":%q}`, message)
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer s.lock()()
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Ratelimit-Remaining", "4000")
		w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		switch {
		case r.Method != http.MethodGet || r.UserAgent() == "" || time.Now().Before(s.heldUntil):
			s.tb.Errorf("GitHub: %s %s is not a read, has no User-Agent, or came during a rate limit", r.Method, r.URL)
			refuse(w, http.StatusForbidden, "Forbidden")
		case r.Header.Get("Authorization") != "Bearer "+Token:
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case s.limit != nil:
			s.beginLimit(w)
		case s.hidden != "" && strings.HasSuffix(r.URL.Path, s.hidden):
			refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) beginLimit(w http.ResponseWriter) {
	limit := *s.limit
	s.limit, s.heldUntil = nil, time.Now().Add(limit.For)
	s.counts.Limited++
	if limit.Secondary {
		w.Header().Set("Retry-After", fmt.Sprint(int(limit.For.Seconds())))
		refuse(w, http.StatusTooManyRequests, "You have exceeded a secondary rate limit.")
		return
	}
	w.Header().Set("X-Ratelimit-Remaining", "0")
	w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(s.heldUntil.Unix()+1))
	refuse(w, http.StatusForbidden, "API rate limit exceeded")
}

// answer makes the ETag of the body alone, and gives a 304 no Link.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		s.tb.Error(err)
	}
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
	if w.Header().Set("Etag", etag); r.Header.Get("If-None-Match") == etag {
		s.counts.NotModified++
		w.Header().Del("Link")
		w.WriteHeader(http.StatusNotModified)
		return
	}
	s.counts.Charged++
	_, _ = w.Write(body) // the client may have gone
}

// paged returns the page that is asked for, and links to the next.
func paged[T any](w http.ResponseWriter, r *http.Request, all []T) []T {
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	if page*size < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return append([]T{}, all[min((page-1)*size, len(all)):min(page*size, len(all))]...)
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	if r.Header.Get("Authorization") != "" {
		s.tb.Error("GitHub: the token followed the redirect to a log")
	}
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprint(w, s.logs[r.URL.Query().Get("job")])
}
