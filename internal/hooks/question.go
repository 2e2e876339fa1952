package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// maxChoices is how many buttons the gateway puts on a card.
const maxChoices = 6

// question is one of those in a call of Claude Code's AskUserQuestion.
type question struct {
	Question string `json:"question"`
	Several  bool   `json:"multiSelect"`
	Options  []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	} `json:"options"`
}

func (t tool) questions() []question {
	if t.Tool != questionTool {
		return nil
	}
	return as[[]question](t.input["questions"])
}

func describeQuestions(questions []question) string {
	var out strings.Builder
	for i, q := range questions {
		if len(questions) > 1 {
			fmt.Fprintf(&out, "\n%d. ", i+1)
		}
		out.WriteString(q.Question)
		if q.Several {
			out.WriteString(" (one or more)")
		}
		for _, option := range q.Options {
			out.WriteString(strings.TrimSuffix("\n- "+option.Label+": "+option.Description, ": "))
		}
		out.WriteString("\n")
	}
	if len(questions) > 1 {
		out.WriteString("\nAnswer each on a line of its own.")
	}
	return strings.TrimSpace(out.String())
}

// choices returns the answers that a button can give in full.
func choices(questions []question) (labels []string) {
	if len(questions) != 1 || len(questions[0].Options) > maxChoices {
		return nil
	}
	for _, option := range questions[0].Options {
		labels = append(labels, option.Label)
	}
	return labels
}

// answered returns the call's input with a person's reply as its answers. Unless
// the reply has a line for each question, each gets the whole of it.
func (t tool) answered(reply string) json.RawMessage {
	questions := t.questions()
	lines := strings.FieldsFunc(reply, func(r rune) bool { return r == '\n' })
	answers := map[string]string{}
	for i, q := range questions {
		answers[q.Question] = reply
		if len(questions) > 1 && len(lines) == len(questions) {
			answers[q.Question] = strings.TrimSpace(strings.TrimPrefix(lines[i], strconv.Itoa(i+1)+". "))
		}
	}
	input := maps.Clone(t.input)
	input["answers"] = json.RawMessage(encode(answers))
	return json.RawMessage(encode(input))
}
