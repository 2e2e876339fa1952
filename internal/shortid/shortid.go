// Package shortid makes random ids that people can read out and type.
package shortid

import (
	"crypto/rand"
	"strings"
)

// alphabet is Crockford's base 32, which has no i, l, o or u.
const alphabet = "0123456789abcdefghjkmnpqrstvwxyz"

// New returns n random characters, of five bits each.
func New(n int) string {
	id := make([]byte, n)
	_, _ = rand.Read(id) // documented never to fail
	for i, b := range id {
		id[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(id)
}

// Clean returns an id as New wrote it, however a person typed it.
func Clean(typed string) string { return strings.ToLower(strings.Trim(typed, " \t\r\n`#")) }
