package jsonedit

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// Set puts value at path, and makes the objects that lead there. A value that
// already means the same is left as it is written.
func (d *Doc) Set(path Path, value any) {
	if d.err != nil {
		return
	}
	if old := d.find(path); old != nil {
		if canonical(d.Standard(path)) != canonical([]byte(d.encode(value, "", false))) {
			spread := strings.Contains(d.Raw(path), "\n")
			d.SetRaw(path, d.encode(value, d.indentAt(old.StartOffset), spread))
		}
		return
	}
	parent := path.Parent()
	if !d.Has(parent) {
		d.Set(parent, struct{}{})
	}
	if d.expect(parent, '{', "an object, { … }") {
		d.insert(d.find(parent), path[len(path)-1], value)
	}
}

// SetRaw replaces the value at path, which must exist, with JSON as it is written.
func (d *Doc) SetRaw(path Path, raw string) {
	v := d.find(path)
	d.replace(d.text[:v.StartOffset] + raw + d.text[v.EndOffset:])
}

// Append adds value to the array at path, which is made if need be.
func (d *Doc) Append(path Path, value any) {
	if !d.Has(path) {
		d.Set(path, []string{})
	}
	if d.expect(path, '[', "a list, [ … ]") {
		d.insert(d.find(path), "", value)
	}
}

func (d *Doc) expect(path Path, kind hujson.Kind, name string) bool {
	if d.err == nil && d.find(path).Value.Kind() != kind {
		d.mismatch(path, name)
	}
	return d.err == nil
}

// insert adds a last item to container, laid out like the one before it.
func (d *Doc) insert(container *hujson.Value, key string, value any) {
	item := func(indent string, spread bool) string {
		if container.Value.Kind() == '[' {
			return d.encode(value, indent, spread)
		}
		return d.encode(key, "", false) + ": " + d.encode(value, indent, spread)
	}
	all := items(container)
	outer := d.indentAt(container.StartOffset)
	if len(all) == 0 {
		open, inner := container.StartOffset+1, outer+d.indentUnit()
		d.replace(d.text[:open] + "\n" + inner + item(inner, true) + "\n" + outer + d.text[open:])
		return
	}
	last := all[len(all)-1]
	end := d.spaceBefore(container.EndOffset - 1)
	head, between := d.text[:last.value.EndOffset], d.text[last.value.EndOffset:end]
	added := " " + item("", false)
	if bytes.ContainsRune(last.first.BeforeExtra, '\n') || strings.Contains(between, "//") {
		indent := d.indentAt(last.first.StartOffset)
		added = "\n" + indent + item(indent, true)
	}
	if d.commaAfter(last) >= 0 {
		d.replace(head + between + added + "," + d.text[end:])
	} else {
		d.replace(head + "," + between + added + d.text[end:])
	}
}

// Delete removes the item at path, if there is one. Comments around it stay.
func (d *Doc) Delete(path Path) {
	if !d.Has(path) {
		return
	}
	container := d.find(path.Parent())
	all := items(container)
	i := index(all, path[len(path)-1])
	it := all[i]
	head, tail := d.text[:d.spaceBefore(it.first.StartOffset)], d.text[it.value.EndOffset:]
	if comma := d.commaAfter(it); comma >= 0 {
		tail = d.text[it.value.EndOffset:comma] + d.text[comma+1:]
	} else if i > 0 {
		comma = d.commaAfter(all[i-1])
		head = head[:comma] + head[comma+1:]
	}
	nextLine, _, _ := strings.Cut(tail, "\n")
	switch {
	case bytes.Contains(it.first.BeforeExtra, []byte("//")):
		if strings.Trim(nextLine, space) != "" {
			head += "\n" // or the comment would swallow what follows
		}
	case len(all) == 1:
		tail = strings.TrimPrefix(tail, "\n"+d.indentAt(container.StartOffset))
	}
	d.replace(head + tail)
}

func (d *Doc) replace(text string) {
	if d.err == nil && d.parse(text) != nil {
		d.fail(errUnsafe)
	}
}

// commaAfter returns the offset of the comma that follows an item, or -1.
func (d *Doc) commaAfter(it item) int {
	if at := it.value.EndOffset + len(it.value.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

// spaceBefore returns where the run of white space that ends at offset begins.
func (d *Doc) spaceBefore(offset int) int { return len(strings.TrimRight(d.text[:offset], space)) }

// indentAt returns the indentation of the line that holds offset.
func (d *Doc) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Doc) indentUnit() string {
	if all := items(&d.root); len(all) > 0 && bytes.ContainsRune(all[0].first.BeforeExtra, '\n') {
		return strings.TrimPrefix(d.indentAt(all[0].first.StartOffset), d.indentAt(d.root.StartOffset))
	}
	return "  "
}

func (d *Doc) encode(value any, indent string, spread bool) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if spread {
		encoder.SetIndent(indent, d.indentUnit())
	}
	if err := encoder.Encode(value); err != nil {
		d.fail(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// canonical writes JSON with sorted keys and one spelling for each string.
func canonical(data []byte) string {
	var value any
	if json.Unmarshal(data, &value) != nil {
		return string(data)
	}
	sorted, _ := json.Marshal(value) // what was decoded can be encoded
	return string(sorted)
}
