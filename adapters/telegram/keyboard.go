package telegram

import (
	"strings"

	"github.com/coordigent/coordigent/adapters"
)

var keyStyles = map[adapters.Verb]string{adapters.VerbApprove: "success", adapters.VerbDeny: "danger"}

// toKeyboard never leaves Rows nil: an empty list clears a message's buttons,
// while null is refused.
func toKeyboard(rows [][]adapters.Button) *keyboard {
	k := &keyboard{Rows: [][]key{}}
	for _, row := range rows {
		var keys []key
		for _, b := range row {
			keys = append(keys, key{Text: b.Label, Data: string(b.Verb) + ":" + b.Ref, Style: keyStyles[b.Verb]})
		}
		if keys != nil {
			k.Rows = append(k.Rows, keys)
		}
	}
	return k
}

func (k *keyboard) buttons() []adapters.Button {
	if k == nil {
		return nil
	}
	var buttons []adapters.Button
	for _, row := range k.Rows {
		for _, key := range row {
			verb, ref := splitData(key.Data)
			buttons = append(buttons, adapters.Button{Label: key.Text, Verb: verb, Ref: ref})
		}
	}
	return buttons
}

func splitData(data string) (adapters.Verb, string) {
	verb, ref, _ := strings.Cut(data, ":")
	return adapters.Verb(verb), ref
}
