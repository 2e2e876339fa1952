package cli

import (
	"context"
	"os"
	"os/exec"
	"strings"

	"github.com/coordigent/coordigent/internal/command"
	"github.com/coordigent/coordigent/internal/demo"
)

// servedDemo is what demo --serve prints.
type servedDemo struct {
	demo.Served

	// These are shell lines.
	LiveView string `json:"live_view"`
	Website  string `json:"website"`
	VSCode   string `json:"vscode"`
}

func (a *app) serveDemo(ctx context.Context) error {
	ctx, stop := demoContext(ctx)
	defer stop()
	return demo.Serve(ctx, func(served demo.Served) error {
		env, coord := a.pointAt(served.Home), ownName()
		out := servedDemo{Served: served, LiveView: env + coord, Website: env + coord + " web", VSCode: env + "code"}
		return a.result(out, func() {
			a.print("A gateway with scripted agents is running at %s.\nNothing that you approve there is run. In another terminal, open:", served.URL)
			a.print("\nThe live view\n  %s\n\nThe website\n  %s\n\nVS Code, with the extension installed\n  %s", out.LiveView, out.Website, out.VSCode)
			a.print("\nCtrl-C stops the demo and deletes its files.")
		})
	})
}

// pointAt returns the start of a shell line whose command reaches the gateway of a
// home. It blanks those settings of this shell that would lead elsewhere.
func (a *app) pointAt(home string) string {
	var line strings.Builder
	for _, name := range []string{"COORD_URL", "COORD_LISTEN", "COORD_TOKEN", "COORD_ADMIN_TOKEN", "COORD_AGENT"} {
		if a.getenv(name) != "" {
			line.WriteString(name + "= ")
		}
	}
	return line.String() + "COORD_HOME=" + command.QuoteWord(home) + " "
}

// ownName is how a shell starts this program, which `go run` puts on no PATH.
func ownName() string {
	self, err := os.Executable()
	if err != nil {
		return "coord"
	}
	onPath, _ := exec.LookPath("coord") // if there is none, it has no Stat
	this, thisErr := os.Stat(self)
	that, thatErr := os.Stat(onPath)
	if thisErr == nil && thatErr == nil && os.SameFile(this, that) {
		return "coord"
	}
	return command.QuoteWord(self)
}
