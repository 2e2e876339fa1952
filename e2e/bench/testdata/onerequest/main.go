// Onerequest is the least that a hook could do in Go: one request to a URL.
package main

import (
	"io"
	"net/http"
	"os"
)

func main() {
	resp, err := http.Get(os.Args[1])
	if err != nil || resp.StatusCode != http.StatusOK {
		os.Exit(1)
	}
	if _, err := io.Copy(io.Discard, resp.Body); err != nil {
		os.Exit(1)
	}
}
