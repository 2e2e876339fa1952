package skill

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/coordigent/coordigent/internal/timers"
)

// Format returns a new file that says s, or what is wrong with s.
func Format(s Skill) ([]byte, error) {
	doc := document{header: &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}}
	return doc.saying(Skill{Enabled: !s.Enabled}, s)
}

// Rewrite returns the file of the named folder with change applied. Keys that
// this package does not know, comments and the order are kept; blank lines in the
// header are not, and the result is UTF-8 with LF.
func Rewrite(data []byte, folder string, change func(*Skill)) ([]byte, error) {
	before, err := Parse(data, folder)
	if err != nil {
		return nil, err
	}
	after := before
	if change(&after); after == before {
		return data, nil
	}
	doc, err := split(data)
	if err != nil {
		return nil, err
	}
	return doc.saying(before, after)
}

// saying writes out a document that said before, so that it says after.
func (d document) saying(before, after Skill) ([]byte, error) {
	after = after.tidy()
	if err := after.check(); err != nil {
		return nil, err
	}
	old := before.header()
	for i, entry := range after.header() {
		if entry != old[i] {
			d.put(entry[0], entry[1])
		}
	}
	if after.Prompt != before.Prompt {
		d.body = "\n" + after.Prompt + "\n"
	}
	out := bytes.NewBufferString(fence + "\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(d.header), encoder.Close()); err != nil {
		return nil, err
	}
	out.WriteString(fence + "\n" + d.body)
	if read, err := Parse(out.Bytes(), after.Name); err != nil || read != after {
		return nil, errors.New("the header cannot be rewritten without changing its meaning; edit the file by hand")
	}
	return out.Bytes(), nil
}

// header lists the keys in the order of a new file, each with its value.
func (s Skill) header() [][2]string {
	return [][2]string{
		{keyName, s.Name}, {keyDisplayName, s.DisplayName}, {keyDescription, s.Description}, {keyCron, s.Cron}, {keyTimezone, s.Timezone},
		{keyEnabled, strconv.FormatBool(s.Enabled)}, {keyTarget, s.Target}, {keyMaxRuntime, s.Runtime()},
	}
}

// Runtime is MaxRuntime as people write it (2h30m), or "" if there is none.
func (s Skill) Runtime() string {
	if s.MaxRuntime == 0 {
		return ""
	}
	return timers.Format(s.MaxRuntime)
}

// put sets a key, or removes it if text is empty.
func (d document) put(key, text string) {
	value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	switch key {
	case keyEnabled:
		value.Tag = "!!bool"
	case keyCron:
		value.Style = yaml.DoubleQuotedStyle // so that it stays valid when edited to start with *
	}
	mapping := d.header.Content[0]
	for i := 0; i < len(mapping.Content); i += 2 {
		if old := mapping.Content[i+1]; knownKey(mapping.Content[i].Value) == key {
			value.Anchor, value.HeadComment, value.LineComment, value.FootComment = old.Anchor, old.HeadComment, old.LineComment, old.FootComment
			if mapping.Content[i+1] = value; text == "" {
				mapping.Content = slices.Delete(mapping.Content, i, i+2)
			}
			return
		}
	}
	if text != "" {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	}
}
