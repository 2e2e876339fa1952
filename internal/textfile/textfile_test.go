package textfile

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	for _, want := range []string{"", "A", "A=1\n\nB=é 一 😀 \ufffd\n", "Привет\nA=1", "設定\nA=1\n"} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			for _, mark := range []string{"", byteOrderMark} {
				text := mark + strings.ReplaceAll(want, "\n", ending)
				for _, saved := range []string{text, wide(binary.LittleEndian, text), wide(binary.BigEndian, text)} {
					if got, err := Decode([]byte(saved)); got != want || err != nil {
						t.Errorf("Decode(%+q) = %q, %v; want %q", saved, got, err, want)
					}
				}
			}
		}
	}
}

func TestJoinedFilesLoseEveryMark(t *testing.T) {
	if got, err := Decode([]byte("\ufeffA=1\n\ufeffB=2\n")); got != "A=1\nB=2\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsNameTheLineAndNotItsContent(t *testing.T) {
	start := wide(binary.LittleEndian, "\ufeffA=1\r\nB=hunter")
	for saved, want := range map[string]string{
		"A=1\r\n\rB=hunter\xe9":                             "line 3 is not valid UTF-8",
		"A=1\nB=hunter\x00":                                 "line 2 holds a NUL",
		"A=1\n" + wide(binary.LittleEndian, "B=hunter\r\n"): "line 2 holds a NUL",
		start + "x":                     "line 2 is not valid UTF-16",
		start + "\x00\xd8":              "line 2 is not valid UTF-16",
		start + "\x00\xdcx\x00":         "line 2 is not valid UTF-16",
		"\xff\xfe\x00\x00A\x00\x00\x00": "line 1 is UTF-32",
	} {
		_, err := Decode([]byte(saved))
		if err == nil || !strings.HasPrefix(err.Error(), want) ||
			!strings.Contains(err.Error(), "save the file as UTF-8") || strings.Contains(err.Error(), "hunter") {
			t.Errorf("Decode(%+q) fails with %v, want %q", saved, err, want)
		}
	}
}

func FuzzDecodedTextIsClean(f *testing.F) {
	for _, seed := range []string{"a\r\r\n", "\xff\xfe\x3d\xd8", "\x00a\x00\r", "\ufeff\ufeff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, _ := Decode(data)
		if !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x00") || strings.HasPrefix(got, byteOrderMark) {
			t.Errorf("Decode(%+q) = %+q", data, got)
		}
	})
}
