package runner

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/knowledge"
	"github.com/coordigent/coordigent/internal/residence"
)

const (
	maxFile      = 200_000 // bytes of each of the owner's files
	maxKnowledge = 12_000  // characters
)

const defaultTemplate = `You have a new message.

- Thread: {{thread_id}}
- Message: {{message_id}}
- From: {{from}}
- Subject: {{subject}}
- File: {{message_path}}

Load the thread first, with the thread_show tool or ` + "`coord thread show {{thread_id}}`" + `, for what came before. Then do what the message calls for, as far as your role allows.`

const questionTemplate = `{{from}} has a question for you. Answer it from what you know and can read. Change nothing: if something should be done, say so.`

// compose writes an assignment's prompt: what the owner wrote, what the agent's
// knowledge has on the matter, and last the message, framed as data.
func compose(ctx context.Context, folder residence.Folder, knowledgeDir string, a client.Assignment, messagePath string) (string, error) {
	files := map[string]string{}
	for _, name := range []string{residence.SoulFile, residence.GoalFile, residence.TemplateFile} {
		text, err := folder.Read(name)
		if err != nil {
			return "", err
		} else if len(text) > maxFile {
			return "", fmt.Errorf("%s has %d bytes and the limit is %d; shorten it, or move the details into a --knowledge folder", folder.Path(name), len(text), maxFile)
		}
		files[name] = text
	}
	template := cmp.Or(files[residence.TemplateFile], defaultTemplate)
	if a.Question {
		template = questionTemplate
	}
	known, err := recall(ctx, knowledgeDir, a.Message)
	if err != nil {
		return "", err
	}

	parts := []string{files[residence.SoulFile]}
	if goal := files[residence.GoalFile]; goal != "" {
		parts = append(parts, "Your owner's goals:\n\n"+goal)
	}
	parts = append(parts, known, fill(template, a.Message, messagePath), handoff.FrameWhole(a.Message), closing(a))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n", nil
}

// fill replaces the placeholders in one pass, so that no value can bring in another.
func fill(template string, m client.Message, messagePath string) string {
	values := map[string]string{
		"thread_id": handoff.Line(m.ThreadID), "message_id": handoff.Line(m.MessageID), "message_path": messagePath,
		"from": handoff.Line(m.From), "subject": handoff.Line(m.Subject),
	}
	return regexp.MustCompile(`\{\{\s*\w+\s*\}\}`).ReplaceAllStringFunc(template, func(placeholder string) string {
		if value, known := values[strings.ToLower(strings.TrimSpace(strings.Trim(placeholder, "{}")))]; known {
			return value
		}
		return placeholder
	})
}

func recall(ctx context.Context, dir string, m client.Message) (string, error) {
	if dir == "" || m.Kind == "decision" {
		return "", nil
	}
	sections, err := knowledge.Search(ctx, dir, m.Subject+"\n"+m.Text, maxKnowledge)
	if err != nil || len(sections) == 0 {
		return "Your knowledge folder has nothing on this.", err
	}
	var out strings.Builder
	out.WriteString("These sections of your knowledge folder bear on it, the closest first. Cite the file and the heading of any that you use.")
	for _, s := range sections {
		fmt.Fprintf(&out, "\n\n<coordigent-source file=\"%s\" heading=\"%s\">\n%s\n</coordigent-source>", handoff.Line(s.File), handoff.Line(s.Heading), handoff.Quote(s.Text))
	}
	return out.String(), nil
}

// closing says what becomes of the agent's last words.
func closing(a client.Assignment) string {
	switch m := a.Message; {
	case m.Kind == "decision":
		return "This is the outcome that you were parked for. Go on with your work from there."
	case m.Kind == "task":
		return "This is a task that your owner has scheduled. Do it; your last words are kept as its result."
	case m.Kind == "notice":
		return "This is news from the gateway. Act on it as far as your role allows; your last words go to your owner."
	case a.Question || m.ReplyTo != "" || m.FromKind == "person":
		return "Your last words go back as the answer, so do not also send them."
	}
	return "No answer was asked for, and your last words go to nobody. If someone needs to know something, send it with the message_send tool."
}
