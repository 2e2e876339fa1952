// Package export writes messages as Markdown files with YAML headers.
package export

import (
	"fmt"
	"os"
	"path"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/coordigent/coordigent/client"
)

// Folder is where an export goes. Nothing is written outside it, whatever ids
// the gateway gives and whatever links it holds.
type Folder struct{ root *os.Root }

// Open creates the folder if need be, for its owner alone.
func Open(dir string) (Folder, error) {
	err := os.MkdirAll(dir, 0o700)
	var root *os.Root
	if err == nil {
		root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return Folder{}, fmt.Errorf("cannot export there: %w; name a folder you can write", err)
	}
	return Folder{root}, nil
}

// Close releases the folder.
func (f Folder) Close() error { return f.root.Close() }

type header struct {
	MessageID string    `yaml:"message_id"`
	ThreadID  string    `yaml:"thread_id"`
	Kind      string    `yaml:"kind"`
	From      string    `yaml:"from"`
	FromID    string    `yaml:"from_id"`
	FromKind  string    `yaml:"from_kind"`
	Namespace string    `yaml:"from_namespace,omitempty"`
	To        []string  `yaml:"to,flow"`
	Subject   string    `yaml:"subject"`
	SentAt    time.Time `yaml:"sent_at"`
	Status    string    `yaml:"status"`
	ReplyTo   string    `yaml:"reply_to,omitempty"`
	Answers   string    `yaml:"answers,omitempty"`
	Path      string    `yaml:"path,omitempty"` // in a stub: the message's file, from the folder's top
}

func headerOf(m client.Message) header {
	h := header{
		MessageID: m.MessageID, ThreadID: m.ThreadID, Kind: m.Kind, From: m.From, FromID: m.FromID, FromKind: m.FromKind, Namespace: m.FromNamespace,
		Subject: m.Subject, SentAt: m.SentAt, Status: m.Status, ReplyTo: m.ReplyTo, Answers: m.Answers,
	}
	for _, to := range m.To {
		h.To = append(h.To, to.Name)
	}
	return h
}

// WriteAlone writes a message at the top of the folder, and returns its name.
func (f Folder) WriteAlone(m client.Message) (string, error) {
	name := m.MessageID + ".md"
	return name, f.write(name, headerOf(m), m.Text)
}

// Write writes a message into its thread, and a stub for each agent that sent or
// received it.
func (f Folder) Write(m client.Message) error {
	h, name := headerOf(m), m.MessageID+".md"
	file := path.Join("threads", m.ThreadID, name)
	if err := f.write(file, h, m.Text); err != nil {
		return err
	}

	h.Path = file
	stub := func(agent, box string) error {
		return f.write(path.Join("agents", agent, "messages", box, name), h, "[Read the message](../../../../"+file+")")
	}
	if m.FromKind == "agent" {
		if err := stub(m.FromID, "sent"); err != nil {
			return err
		}
	}
	for _, to := range m.To {
		if h.Status = to.Status; to.Kind == "agent" {
			if err := stub(to.ID, "inbox"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f Folder) write(file string, h header, body string) error {
	head, err := yaml.Marshal(h)
	if err == nil {
		err = f.root.MkdirAll(path.Dir(file), 0o700)
	}
	if err == nil {
		err = f.root.WriteFile(file, fmt.Appendf(nil, "---\n%s---\n\n%s\n", head, body), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", f.root.Name(), err)
	}
	return nil
}
