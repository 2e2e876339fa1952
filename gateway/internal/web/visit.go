package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/richtext"
)

// pageSize is how many rows of a list a page shows, however many there are.
const pageSize = 20

// page is one address. Its forms post to it, so that a refusal can show the same
// page again, with what was typed.
type page struct {
	section string // its tab
	show    func(context.Context, *visit) (view, error)
	act     func(context.Context, *visit) (outcome, error)
}

// view is what a page puts in the frame.
type view struct {
	title string
	body  []g.Node
}

// outcome is what a form did.
type outcome struct {
	notice string
	next   string // where to go; by default, the page itself
}

// visit is one request of a person who is signed in.
type visit struct {
	api     *client.Client
	me      client.Identity
	pending client.List[client.Approval]

	url  *url.URL
	id   string     // the last part of its path, if that varies
	form url.Values // what was posted
}

func (s *site) serve(p page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, v := r.Context(), &visit{url: r.URL, id: r.PathValue("id")}
		var refusal error
		if v.api, v.me, refusal = s.identify(r); isStranger(refusal) {
			turnAway(w, r)
			return
		}
		if r.Method == http.MethodPost {
			var done outcome
			if refusal = cmp.Or(v.readForm(r), refusal); refusal == nil {
				done, refusal = p.act(ctx, v)
			}
			if refusal == nil {
				s.setCookie(w, r, "notice", base64.RawURLEncoding.EncodeToString([]byte(richtext.Cut(done.notice, 400))), time.Minute)
				http.Redirect(w, r, cmp.Or(done.next, r.URL.EscapedPath()), http.StatusSeeOther)
				return
			}
		}
		shown, err := v.show(ctx, p)
		if refusal = cmp.Or(refusal, err); err != nil {
			shown = v.failure(err)
		}
		write(w, statusOf(refusal), v.frame(p.section, shown, g.Group{problem(refusal), s.takeNotice(w, r)}))
	}
}

func turnAway(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPost:
		showSignIn(w, http.StatusUnauthorized, errors.New("you are signed out, so nothing was done; sign in and try again"))
	case r.URL.Path == "/" && !isRefresh(r):
		showSignIn(w, http.StatusOK, nil)
	default:
		showSignIn(w, http.StatusUnauthorized, nil)
	}
}

// isRefresh reports whether the script asks, for a page that is already open.
func isRefresh(r *http.Request) bool { return r.Header.Get("Coord-Refresh") != "" }

func (v *visit) show(ctx context.Context, p page) (_ view, err error) {
	if v.pending, err = v.api.Approvals(ctx, client.Pending, client.Page{Limit: pendingShown}); err != nil {
		return view{}, err
	}
	return p.show(ctx, v)
}

// failure stands in for a page that cannot be shown, and hands back what was typed.
func (v *visit) failure(err error) view {
	title := "This page cannot be shown"
	if statusOf(err) == http.StatusNotFound {
		title = "Not found"
	}
	typed := v.typed("text") + v.typed("note") + v.typed("prompt")
	return view{title, []g.Node{
		h.H1(g.Text(title)),
		g.If(typed != "", section("What you wrote", h.Pre(text(typed)))),
		h.P(link("/", "Go to what needs you")),
	}}
}

// takeNotice returns, once, what the form before this page did.
func (s *site) takeNotice(w http.ResponseWriter, r *http.Request) g.Node {
	notice, err := base64.RawURLEncoding.DecodeString(s.readCookie(r, "notice"))
	if err != nil || len(notice) == 0 || isRefresh(r) {
		return nil
	}
	s.setCookie(w, r, "notice", "", -time.Second)
	return h.P(h.Class("banner good"), h.Role("status"), text(string(notice)))
}

func (v *visit) readForm(r *http.Request) error {
	err := r.ParseForm()
	if v.form = r.PostForm; err == nil {
		return nil
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &client.Error{Status: http.StatusRequestEntityTooLarge, Detail: fmt.Sprintf("the form is over the limit of %d MiB; go back, and send less", maxForm>>20)}
	}
	return errUnknownForm
}

var errUnknownForm = errors.New("that is not a form of this page, so nothing was done; try again from here")

// typed returns a posted field. Browsers send each line break as CRLF.
func (v *visit) typed(name string) string { return strings.ReplaceAll(v.form.Get(name), "\r\n", "\n") }

// word returns a posted field that holds a name.
func (v *visit) word(name string) string { return strings.TrimSpace(v.form.Get(name)) }

func (v *visit) query(name string) string { return strings.TrimSpace(v.url.Query().Get(name)) }

func (v *visit) page() client.Page { return client.Page{Cursor: v.query("cursor"), Limit: pageSize} }

// nonce goes in a form whose action uses once.
func nonce() g.Node { return hidden("nonce", rand.Text()) }

// once returns a client with which a form that is sent twice takes effect once.
func (v *visit) once() *client.Client {
	if v.form.Get("nonce") == "" {
		return v.api
	}
	return v.api.WithIdempotencyKey(fmt.Sprintf("%x", sha256.Sum256([]byte(v.url.Path+"?"+v.form.Encode()))))
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Status
	}
	switch {
	case errors.Is(err, client.ErrUnavailable):
		return http.StatusServiceUnavailable
	case err != nil:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func write(w http.ResponseWriter, status int, document g.Node) {
	var body bytes.Buffer
	_ = document.Render(&body) // a buffer does not fail
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // it fails only if the visitor has gone
}
