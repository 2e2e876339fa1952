// Package textfile reads text in the forms in which editors and shells save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// Decode turns UTF-8 or UTF-16, with or without a byte order mark and with any
// line endings, into UTF-8 with LF. An error names the line and never quotes
// it, since the file may hold secrets.
func Decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return "", errorAfter("", "is UTF-32")
	}
	text := string(data)
	if order := utf16Order(data); order != nil {
		var whole bool
		if text, whole = fromUTF16(data, order); !whole {
			return "", errorAfter(text, "is not valid UTF-16")
		}
	}
	for i, r := range text {
		if r == 0 {
			return "", errorAfter(text[:i], "holds a NUL byte, so the file is binary or mixes encodings")
		}
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return "", errorAfter(text[:i], "is not valid UTF-8")
		}
	}
	// Joining files leaves a mark at the start of a later line.
	var out strings.Builder
	for line := range strings.Lines(withLF(text)) {
		out.WriteString(strings.TrimLeft(line, byteOrderMark))
	}
	return out.String(), nil
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// errorAfter reports a problem that follows the text read so far.
func errorAfter(read, problem string) error {
	return fmt.Errorf("line %d %s; save the file as UTF-8 text", 1+strings.Count(withLF(read), "\n"), problem)
}

// utf16Order returns the byte order of data, or nil if it is not UTF-16. With
// no mark to go by, the zero halves of ASCII characters tell, so text with
// hardly any of those is not recognised.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return binary.BigEndian
	}
	// PowerShell's >> appends UTF-16 to a file that began as UTF-8.
	start, _, hasZero := bytes.Cut(data, []byte{0})
	if !hasZero || (len(start) > 1 && readable(start)) {
		return nil
	}
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case max(zeros[0], zeros[1]) < len(data)/16:
		return nil
	case zeros[1] > 4*zeros[0]:
		return binary.LittleEndian
	case zeros[0] > 4*zeros[1]:
		return binary.BigEndian
	}
	return nil
}

func readable(data []byte) bool {
	return utf8.Valid(data) && !bytes.ContainsFunc(data, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// fromUTF16 decodes data up to its first fault. The decoders of the standard
// library and x/text replace a fault silently, which would corrupt a secret.
func fromUTF16(data []byte, order binary.ByteOrder) (text string, whole bool) {
	var out strings.Builder
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if data = data[2:]; len(data) < 2 {
				return out.String(), false
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return out.String(), false
			}
		}
		out.WriteRune(r)
	}
	return out.String(), len(data) == 0
}
