package e2e_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

// webLink is the link that `coord web` gives the shell's person.
func webLink(shell rig.Shell) string { return strings.TrimSpace(shell.Run("web", "--print")) }

// webBrowser is a browser that alice has signed in, on "Needs you".
func webBrowser(g *rig.Gateway) *rig.Browser {
	b := rig.NewBrowser(g.TB)
	b.Open(webLink(g.Shell))
	webFollows(b)
	return b
}

// webFollows waits until the page has its event stream, and has caught up.
func webFollows(b *rig.Browser) { b.Await("document.body.dataset.stream === 'live'") }

// webVisitor uses the website as a browser with no script does.
type webVisitor struct {
	tb   testing.TB
	base string
	http *http.Client
}

type webPage struct {
	status int
	header http.Header
	html   string
}

func webStranger(g *rig.Gateway) webVisitor {
	return webVisitor{g.TB, g.URL, &http.Client{Jar: rig.Must(cookiejar.New(nil))(g.TB)}}
}

// webSignIn signs in the person of a shell.
func webSignIn(g *rig.Gateway, shell rig.Shell) webVisitor {
	g.TB.Helper()
	v := webStranger(g)
	v.get(strings.TrimPrefix(webLink(shell), g.URL)).is(g.TB, http.StatusOK, "Sign out")
	return v
}

func (v webVisitor) get(path string, headers ...string) webPage {
	v.tb.Helper()
	return v.call(http.MethodGet, path, "", headers)
}

func (v webVisitor) post(path string, form url.Values, headers ...string) webPage {
	v.tb.Helper()
	return v.call(http.MethodPost, path, form.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded"))
}

func (v webVisitor) call(method, path, body string, headers []string) webPage {
	v.tb.Helper()
	req := rig.Must(http.NewRequestWithContext(v.tb.Context(), method, v.base+path, strings.NewReader(body)))(v.tb)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := v.http.Do(req)
	if err != nil {
		v.tb.Fatal(err)
	}
	defer resp.Body.Close()
	return webPage{resp.StatusCode, resp.Header, string(rig.Must(io.ReadAll(resp.Body))(v.tb))}
}

func (p webPage) is(tb testing.TB, status int, words ...string) webPage {
	tb.Helper()
	if p.status != status {
		tb.Fatalf("the status is %d, want %d:\n%s", p.status, status, p.html)
	}
	relayHas(tb, html.UnescapeString(p.html), words...)
	return p
}
