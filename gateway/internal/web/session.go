package web

import (
	"errors"
	"net/http"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
)

// cookie returns an empty cookie of the website's. Browsers do not keep ports apart,
// so the name does, or two gateways on one machine would sign each other out.
func (s *site) cookie(r *http.Request, purpose string) *http.Cookie {
	c := &http.Cookie{
		Name: "coord-" + purpose + hostOf(r).Port(), Path: "/",
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.guard.secure(r),
	}
	if c.Secure {
		c.Name = "__Host-" + c.Name
	}
	return c
}

func (s *site) readCookie(r *http.Request, purpose string) string {
	if c, err := r.Cookie(s.cookie(r, purpose).Name); err == nil {
		return c.Value
	}
	return ""
}

// setCookie removes the cookie if life is negative.
func (s *site) setCookie(w http.ResponseWriter, r *http.Request, purpose, value string, life time.Duration) {
	c := s.cookie(r, purpose)
	c.Value, c.MaxAge = value, int(life.Seconds())
	http.SetCookie(w, c)
}

// session returns the browser's token and its id, which are empty for a stranger.
func (s *site) session(r *http.Request) (id, token string) {
	id, token, _ = strings.Cut(s.readCookie(r, "session"), ".")
	return id, token
}

// identify returns a client with the visitor's rights, and who they are.
func (s *site) identify(r *http.Request) (*client.Client, client.Identity, error) {
	_, token := s.session(r)
	api, err := s.Connect(token)
	if err != nil {
		return nil, client.Identity{}, &client.Error{Status: http.StatusUnauthorized, Detail: err.Error()}
	}
	me, err := api.Me(r.Context())
	return api, me, err
}

func (s *site) signInByLink(w http.ResponseWriter, r *http.Request) {
	ticket := r.URL.Query().Get("ticket")
	if ticket == "" || r.Method == http.MethodHead { // which must not spend it
		showSignIn(w, http.StatusOK, nil)
		return
	}
	s.finishSignIn(w, r, s.redeem(w, r, ticket))
}

// signInByToken trades a pasted token for a browser's own, so that no cookie holds
// one that never expires.
func (s *site) signInByToken(w http.ResponseWriter, r *http.Request) {
	var ticket client.Ticket
	api, err := s.Connect(r.PostFormValue("token"))
	if err == nil {
		ticket, err = api.CreateTicket(r.Context())
	}
	if err == nil {
		err = s.redeem(w, r, ticket.Ticket)
	}
	s.finishSignIn(w, r, err)
}

func (s *site) redeem(w http.ResponseWriter, r *http.Request, ticket string) error {
	api, err := s.Connect("")
	if err != nil {
		return err
	}
	token, err := api.RedeemTicket(r.Context(), ticket)
	if err != nil {
		return err
	}
	_ = s.endSession(r) // the earlier one, which nothing will hold now, expires in any case
	s.setCookie(w, r, "session", token.ID+"."+token.Token, time.Until(token.ExpiresAt))
	return nil
}

func (s *site) finishSignIn(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil {
		showSignIn(w, statusOf(err), err)
		return
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

// endSession revokes the browser's token, if it has one that works.
func (s *site) endSession(r *http.Request) error {
	api, _, err := s.identify(r)
	if err == nil {
		id, _ := s.session(r)
		_, err = api.RevokeToken(r.Context(), id)
	}
	if isStranger(err) {
		return nil
	}
	return err
}

func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	if err := s.endSession(r); err != nil {
		write(w, statusOf(err), document("Still signed in", h.Main(h.H1(g.Text("You are still signed in")), problem(err))))
		return
	}
	s.setCookie(w, r, "session", "", -time.Second)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func isStranger(err error) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Status == http.StatusUnauthorized
}

func showSignIn(w http.ResponseWriter, status int, err error) {
	write(w, status, document("Sign in", h.Main(h.Class("door"),
		brand(),
		h.H1(g.Text("Sign in")),
		problem(err),
		h.P(g.Text("Run this in a terminal, and it opens the website signed in:")),
		h.Pre(g.Text("coord web")),
		hint("For a phone, `coord web --print` gives a link that works once."),
		h.Form(h.Method("post"), h.Action("/sign-in"), h.Class("stack"),
			field("Or paste a token", "From `coord token`.", h.Input(h.Type("password"), h.Name("token"), h.Required(), h.AutoComplete("off"))),
			h.Div(h.Button(h.Class("primary"), g.Text("Sign in"))),
		),
	)))
}
