package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// maxForm bounds a form. Percent-encoding can triple the API's limit of 1 MiB.
const maxForm = 3 << 20

// guard keeps other sites from using a visitor's session.
type guard struct {
	public  url.URL // zero if the gateway has no outside address
	origins *http.CrossOriginProtection
}

func newGuard(publicURL string) guard {
	g := guard{origins: http.NewCrossOriginProtection()}
	if public, err := url.Parse(publicURL); err == nil && public.Host != "" {
		g.public = *public
		_ = g.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host) // it has both, and nothing else
	}
	return g
}

func (g guard) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case !g.answersTo(r):
			http.Error(w, "This website does not answer to that host name. Open it by `coord web`, or set COORD_PUBLIC_URL to this address.",
				http.StatusMisdirectedRequest)
		case g.origins.Check(r) != nil:
			http.Error(w, "That form came from another site, so nothing was done. Use the gateway's own page.", http.StatusForbidden)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxForm)
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo refuses a name that someone else's DNS could point at this gateway.
func (g guard) answersTo(r *http.Request) bool {
	name := hostOf(r).Hostname()
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || strings.HasSuffix(name, ".localhost") || g.isPublic(r)
}

func (g guard) isPublic(r *http.Request) bool {
	return g.public.Host != "" && strings.EqualFold(hostOf(r).Hostname(), g.public.Hostname())
}

// secure reports whether the browser speaks HTTPS, to a proxy before the gateway.
func (g guard) secure(r *http.Request) bool { return g.public.Scheme == "https" && g.isPublic(r) }

func hostOf(r *http.Request) *url.URL { return &url.URL{Host: strings.ToLower(r.Host)} }
