package handoff

import (
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/command"
)

// CommandScope says what an approval of a shell line covers, as things stand: the
// line exactly as given, its folder, and the content of the scripts that it names.
func CommandScope(line, dir string) (client.Scope, error) {
	d, err := command.Describe([]string{"sh", "-c", line}, dir)
	if err != nil {
		return client.Scope{}, err
	}
	scope := client.Scope{Action: line, Dir: d.Dir}
	for _, script := range d.Scripts {
		scope.Scripts = append(scope.Scripts, client.Script(script))
	}
	return scope, nil
}
