package policy

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/coordigent/coordigent/internal/home"
)

const (
	learntFile  = "gateway-policy.json" // in COORD_HOME
	gatewayFile = "the gateway's " + HomeFile
)

// Source is a gateway's policy file, as it is handed to other machines. The zero
// Source is that of a gateway which has none.
type Source struct {
	Text    string `json:"text,omitempty"`
	Problem string `json:"problem,omitempty"` // why there is no text
}

// SourceIn returns the policy file of a home folder.
func SourceIn(homeDir string) Source {
	text, err := readFile(filepath.Join(homeDir, HomeFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Source{}
	case err != nil:
		return Source{Problem: err.Error()}
	case text == "":
		return Source{Text: "\n"} // which is not the same as no file
	}
	return Source{Text: text}
}

// Digest is the SHA-256 of the file's text, or of the problem with it.
func (s Source) Digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s.Text+s.Problem))) }

func (s Source) parse(root string) (*file, error) {
	f := &file{name: gatewayFile, root: root, binds: true}
	if s.Problem != "" {
		return f, fmt.Errorf("%s cannot be read: %s", f.name, s.Problem)
	}
	err := f.parse(s.Text)
	if errors.Is(err, errEmpty) {
		err = fmt.Errorf("%s, line 1: %w; write `rules: []` for none, or delete the file", f.name, err)
	}
	return f, err
}

// learnt is what a machine keeps of its gateway's policy.
type learnt struct {
	Source

	// Same stands for a copy of the home's own file. On the gateway's machine the
	// two are one, and an edit must count while the gateway is down.
	Same bool `json:"same,omitempty"`
}

// Learnt returns the gateway's policy as Learn last kept it.
func Learnt(homeDir string) Source {
	var kept learnt
	data, err := os.ReadFile(filepath.Join(homeDir, learntFile))
	if err == nil {
		err = json.Unmarshal(data, &kept)
	}
	switch {
	case err != nil && !absent(err):
		return Source{Problem: fmt.Sprintf("its copy, %s in COORD_HOME, is damaged (%v); the gateway sends another once it is reached", learntFile, err)}
	case kept.Same:
		return SourceIn(homeDir)
	}
	return kept.Source
}

// Learn keeps the gateway's policy, so that it applies with the gateway away.
func Learn(homeDir string, s Source) error {
	kept := learnt{Source: s}
	if s != (Source{}) && s == SourceIn(homeDir) {
		kept = learnt{Same: true}
	}
	data, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return home.Dir(homeDir).Write(learntFile, string(data))
}
