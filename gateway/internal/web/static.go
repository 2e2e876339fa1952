package web

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"
)

// staticVersion changes with any static file, so that browsers can keep them for good.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(static, "static/*") // the pattern is valid
	for _, name := range names {
		content, _ := static.ReadFile(name) // it is in the binary
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func staticURL(name string) string { return "/static/" + name + "?v=" + staticVersion() }

func serveStatic(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == staticVersion() { // or else a replica of another release wrote the page
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, static, "static/"+r.PathValue("file"))
}
