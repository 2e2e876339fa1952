package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// codexTrust counts coord's hooks in a file by what the user's config.toml says of
// them. Codex files its trust under the file, the event and the hook's position.
func (r *run) codexTrust(f *file, config codexConfig) (trusted, changed, disabled, all int) {
	wordStart := regexp.MustCompile(`\B[A-Z]`)
	for _, h := range r.findHooks(f.json()) {
		all++
		event := strings.ToLower(wordStart.ReplaceAllString(h.event, "_$0"))
		key := fmt.Sprintf(":%s:%s:%s", event, h.entry[len(h.entry)-1], h.handler[len(h.handler)-1])
		state, ok := tomlValue[map[string]any](config, "hooks", "state", f.path+key)
		if !ok {
			state, _ = tomlValue[map[string]any](config, "hooks", "state", f.target+key)
		}
		hash := codexConfig(state).text("trusted_hash")
		var hook handler
		_ = json.Unmarshal(f.json().Standard(h.handler), &hook) // a field of the wrong type spoils the hash, as it should
		switch {
		case state["enabled"] == false:
			disabled++
		case hash == codexHash(event, hook):
			trusted++
		case hash != "":
			changed++
		}
	}
	return trusted, changed, disabled, all
}

// codexHash is Codex's digest of a hook as coord init writes it: compact JSON with
// sorted keys and the defaults filled in.
func codexHash(event string, h handler) string {
	type normalised struct {
		Async     bool   `json:"async"`
		Command   string `json:"command"`
		OnFailure string `json:"onFailure,omitempty"`
		Timeout   int64  `json:"timeout"`
		Type      string `json:"type"`
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // plain values cannot fail
		Event string       `json:"event_name"`
		Hooks []normalised `json:"hooks"`
	}{event, []normalised{{Command: h.Command, OnFailure: h.OnFailure, Timeout: h.Timeout, Type: h.Type}}})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}
