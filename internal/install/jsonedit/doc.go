// Package jsonedit changes parts of a JSON text, which may have comments and
// trailing commas, and leaves every other byte as it was. Deleting what was added
// gives back the original text.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// Path leads from the root to a value, by keys and by decimal indexes.
type Path []string

// To returns the path further down.
func (p Path) To(keys ...string) Path { return slices.Concat(p, keys) }

// At returns the path of an array's element.
func (p Path) At(index int) Path { return p.To(strconv.Itoa(index)) }

// Parent returns the path of the value that holds this one.
func (p Path) Parent() Path { return p[:len(p)-1] }

func (p Path) String() string { return strings.Join(p, ".") }

// Doc is a text whose root is an object. After an edit fails, later ones do
// nothing, and Err tells why.
type Doc struct {
	text     string
	original string
	root     hujson.Value
	err      error
}

// Parse reads text. Its error names the line and never quotes it, since the text
// may hold secrets.
func Parse(text string) (*Doc, error) {
	d := &Doc{original: text}
	if err := d.parse(text); err != nil {
		return nil, err
	}
	if d.root.Value.Kind() != '{' {
		return nil, fmt.Errorf("line %d: the settings must be one JSON object; put them between { and }", d.line(&d.root))
	}
	return d, nil
}

func (d *Doc) parse(text string) error {
	root, err := hujson.Parse([]byte(text + "\n")) // which ends a comment on the last line
	if err == nil {
		d.text, d.root = text, root
		return nil
	}
	line, column := 1, 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // the start, if it does not say
	lines := strings.Split(strings.TrimRight(text, space), "\n")
	switch {
	case line > len(lines):
		return fmt.Errorf("line %d: the JSON ends too soon; add the missing closing quote or bracket", len(lines))
	case strings.ContainsAny(lines[line-1], "“”‘’\u00a0\u200b"):
		return fmt.Errorf("line %d: this is not JSON; retype its curly quotes or special spaces as plain ones", line)
	}
	return fmt.Errorf("line %d, column %d: this is not JSON; mend the quotes, commas or brackets there or just before", line, column)
}

// Text returns the text with the edits so far.
func (d *Doc) Text() string { return d.text }

// Err returns the reason why an edit failed, if one did.
func (d *Doc) Err() error { return d.err }

// Has reports whether there is a value at path.
func (d *Doc) Has(path Path) bool { return d.find(path) != nil }

// Raw returns the value at path as it is written, or "".
func (d *Doc) Raw(path Path) string {
	if v := d.find(path); v != nil {
		return d.text[v.StartOffset:v.EndOffset]
	}
	return ""
}

// String returns the string at path, or "" if there is none.
func (d *Doc) String(path Path) string {
	if v := d.find(path); v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String()
		}
	}
	return ""
}

// Strings returns the array at path, with "" for what is not a string.
func (d *Doc) Strings(path Path) []string {
	values := make([]string, d.Len(path))
	for i := range values {
		values[i] = d.String(path.At(i))
	}
	return values
}

// Len returns the length of the array at path, or 0 if there is none.
func (d *Doc) Len(path Path) int {
	if v := d.find(path); v != nil && v.Value.Kind() == '[' {
		return len(items(v))
	}
	return 0
}

// Keys returns the keys of the object at path, in order.
func (d *Doc) Keys(path Path) []string {
	var keys []string
	if v := d.find(path); v != nil && v.Value.Kind() == '{' {
		for _, it := range items(v) {
			keys = append(keys, it.key)
		}
	}
	return keys
}

// Empty reports whether path holds an object or array with nothing in it, not
// even a comment.
func (d *Doc) Empty(path Path) bool {
	raw := strings.Join(strings.Fields(d.Raw(path)), "")
	return raw == "{}" || raw == "[]"
}

// Standard returns the value at path as plain, compact JSON, or nil.
func (d *Doc) Standard(path Path) json.RawMessage {
	v := d.find(path)
	if v == nil {
		return nil
	}
	plain := v.Clone()
	plain.Minimize()
	return plain.Pack()
}

// Extensions reports which of the things that plain JSON forbids the text has.
func (d *Doc) Extensions() (comments, trailingCommas bool) {
	for v := range d.root.All() {
		extra := slices.Concat(v.BeforeExtra, v.AfterExtra, closingExtra(v))
		comments = comments || len(bytes.TrimSpace(extra)) > 0
		if all := items(v); len(all) > 0 && d.commaAfter(all[len(all)-1]) >= 0 {
			trailingCommas = true
		}
	}
	return comments, trailingCommas
}

// Redacted returns the text without its comments, and with each string value
// replaced by what show makes of it.
func (d *Doc) Redacted(show func(string) string) string {
	root := d.root.Clone()
	root.Standardize()
	keys := map[*hujson.Value]bool{}
	for v := range root.All() {
		switch value := v.Value.(type) {
		case *hujson.Object:
			for i := range value.Members {
				keys[&value.Members[i].Name] = true
			}
		case hujson.Literal:
			if value.Kind() == '"' && !keys[v] {
				v.Value = hujson.String(show(value.String()))
			}
		}
	}
	return strings.TrimRight(root.String(), space) + "\n"
}

// item is a member of an object or an element of an array.
type item struct {
	key   string
	first *hujson.Value // the key, or else the value
	value *hujson.Value
}

func items(v *hujson.Value) []item {
	var all []item
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			all = append(all, item{m.Name.Value.(hujson.Literal).String(), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			all = append(all, item{strconv.Itoa(i), &container.Elements[i], &container.Elements[i]})
		}
	}
	return all
}

func closingExtra(v *hujson.Value) hujson.Extra {
	switch container := v.Value.(type) {
	case *hujson.Object:
		return container.AfterExtra
	case *hujson.Array:
		return container.AfterExtra
	}
	return nil
}

// index finds a key. Of two that are the same the last counts, as in JavaScript.
func index(all []item, key string) int {
	for i, it := range slices.Backward(all) {
		if it.key == key {
			return i
		}
	}
	return -1
}

func (d *Doc) find(path Path) *hujson.Value {
	v := &d.root
	for _, key := range path {
		all := items(v)
		i := index(all, key)
		if i < 0 {
			return nil
		}
		v = all[i].value
	}
	return v
}

func (d *Doc) line(v *hujson.Value) int { return 1 + strings.Count(d.text[:v.StartOffset], "\n") }

// mismatch fails the document, naming the line as it is on disk.
func (d *Doc) mismatch(path Path, want string) {
	at := d
	if original, err := Parse(d.original); err == nil && original.Has(path) {
		at = original
	}
	d.fail(fmt.Errorf("line %d: %q must be %s; make it one, or delete it", at.line(at.find(path)), path.String(), want))
}

func (d *Doc) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

var errUnsafe = errors.New("its layout cannot be edited safely; reformat it, with one setting on each line")
