package skill

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/coordigent/coordigent/internal/textfile"
)

const (
	fence          = "---"
	maxFileBytes   = 128 << 10
	maxHeaderLines = 200
)

// ReadFile returns the bytes of the SKILL.md in a folder of fsys. It refuses
// what is not an ordinary file of a fit size, and opens no pipe or device.
func ReadFile(fsys fs.FS, folder string) ([]byte, error) {
	path := folder + "/" + FileName
	info, err := fs.Stat(fsys, path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not an ordinary file")
	}
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("it is over the limit of %d KiB", maxFileBytes>>10)
	}
	return data, err
}

// document is a file taken apart. The lines of its nodes are those of the file.
type document struct {
	header              *yaml.Node // a document that holds a mapping
	body                string
	openLine, closeLine int // of the fences
}

func split(data []byte) (document, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return document{}, err
	}
	lines := strings.SplitAfter(text, "\n")
	isFence := func(line string) bool { return strings.TrimRightFunc(line, unicode.IsSpace) == fence }
	open := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" }))
	if !isFence(lines[open]) {
		return document{}, errorAt(open+1, "the file must start with a header between two lines of ---, with the prompt below it")
	}
	length := slices.IndexFunc(lines[open+1:], isFence)
	switch {
	case length < 0:
		return document{}, errorAt(open+1, "the header that starts here never ends; put a line of --- between it and the prompt")
	case open+length > maxHeaderLines:
		return document{}, errorAt(open+1, "the header is over the limit of %d lines; shorten it", maxHeaderLines)
	}
	end := open + 1 + length
	doc := document{body: strings.Join(lines[end+1:], ""), openLine: open + 1, closeLine: end + 1}
	header := slices.Concat(slices.Repeat([]string{"\n"}, open+1), lines[open+1:end])
	for i, line := range header {
		header[i] = strings.ReplaceAll(line, "\u00a0", " ") // as pasted from a web page; YAML takes it for a letter
	}
	if doc.header, err = parseYAML(header); err != nil {
		return document{}, syntaxError(header, err)
	}
	if len(doc.header.Content) == 0 || doc.header.Content[0].Kind != yaml.MappingNode {
		return document{}, errorAt(open+2, "the header must be lines of `key: value`, with a space after each colon")
	}
	return doc, nil
}

// parseYAML reads all of lines, where yaml.Unmarshal would drop whatever follows
// the first document.
func parseYAML(lines []string) (*yaml.Node, error) {
	var node, rest yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "")))
	err := decoder.Decode(&node)
	if err == nil {
		if err = decoder.Decode(&rest); err == nil {
			err = errors.New("a second document starts here")
		}
	}
	if errors.Is(err, io.EOF) {
		return &node, nil
	}
	return nil, err
}

// syntaxError finds the line by itself, as the one after the longest start of
// the header that parses: the library's is often that of the enclosing block.
func syntaxError(header []string, err error) error {
	good := len(header) - 1
	for ; good > 0; good-- {
		if _, err := parseYAML(header[:good]); err == nil {
			break
		}
	}
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	return errorAt(good+1, `this is not valid YAML (%.100s); write "key: value" with no tab before it, and put "quotes" around a value that starts with * or @ or holds a colon`, problem)
}

// entries yields the header's keys and values.
func (d document) entries() iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for pair := range slices.Chunk(d.header.Content[0].Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}
