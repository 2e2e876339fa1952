package cli

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) webCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Open the website, signed in",
		Long: `Open the gateway's website in your browser, or the one that BROWSER names.

The link signs one browser in as you, within 5 minutes. Give it to nobody else.`,
		Example: "coord web\ncoord web --print   # a link for your phone",
		Args:    takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
			ticket, err := c.CreateTicket(ctx)
			if err != nil {
				return err
			}
			link := strings.TrimRight(cmp.Or(ticket.PublicURL, c.URL()), "/") + "/sign-in?ticket=" + url.QueryEscape(ticket.Ticket)
			if !printOnly && !a.json {
				if err := a.browse(link); err != nil {
					a.say("no browser was opened (%v); open this link within 5 minutes", err)
				} else {
					a.say("opening the website; if nothing appears, open this link within 5 minutes")
				}
			}
			return a.result(struct {
				URL       string    `json:"url"`
				ExpiresAt time.Time `json:"expires_at"`
			}{link, ticket.ExpiresAt}, func() { a.print("%s", link) })
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the link, and open nothing")
	return cmd
}

// browse starts a browser, and does not wait for it.
func (a *app) browse(link string) error {
	opener := strings.Fields(a.getenv("BROWSER"))
	switch {
	case len(opener) > 0:
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case a.getenv("DISPLAY")+a.getenv("WAYLAND_DISPLAY") != "":
		opener = []string{"xdg-open"}
	default:
		return errors.New("there is no display, and BROWSER is not set")
	}
	return exec.Command(opener[0], append(opener[1:], link)...).Start()
}
