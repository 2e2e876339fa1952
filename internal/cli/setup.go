package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/safetext"
)

// setup is one run of coord setup.
type setup struct {
	*app

	http, manifestOnly bool // the flags

	env      home.Env
	prompter *prompter
	platform setupPlatform
	// bot is the platform's word on the bot whose tokens were saved, as a gateway
	// with the same tokens repeats it. It is empty if none were.
	bot string
}

func (a *app) setupCommand() *cobra.Command {
	s := &setup{app: a}
	cmd := &cobra.Command{
		Use:   "setup [telegram|slack]",
		Short: "Connect Telegram or Slack, and approve a first card",
		Long: `Go from a bot token to a first approved card: check the token, save it in
config.env, pair your chat account, and send you a card.

A token that is not in the settings already is asked for, unseen, or read from
piped stdin, one on a line (for Slack: the bot token, then the app token). It is
never taken from the command line.

If no gateway is running, one runs for as long as this does. Ctrl-C or Ctrl-D
withdraws the card. With --json, a line gives any pairing code before the wait
for it, and the last line gives the result.`,
		Example: `coord setup telegram
coord setup slack --manifest`,
		ValidArgs: []string{"telegram", "slack"},
		// No argument is repeated in the error, since it may be a token.
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && !slices.Contains(cmd.ValidArgs, strings.ToLower(args[0])) {
				return errors.New("name telegram or slack, and nothing more; the tokens are asked for, to keep them out of your shell's history")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd.Context(), strings.ToLower(strings.Join(args, "")))
		},
	}
	cmd.Flags().BoolVar(&s.manifestOnly, "manifest", false, "only print the Slack app's manifest")
	cmd.Flags().BoolVar(&s.http, "http", false, "have Slack call COORD_PUBLIC_URL, in place of Socket Mode")
	return cmd
}

func (s *setup) run(ctx context.Context, name string) (err error) {
	if s.env, err = home.Load(s.environ, ""); err != nil {
		return settingsError(err)
	}
	if s.http || s.manifestOnly {
		if name = cmp.Or(name, "slack"); name != "slack" {
			return usagef("--manifest and --http are for Slack only")
		}
	}
	if s.http && s.env.Values["COORD_PUBLIC_URL"] == "" {
		return usagef("--http needs COORD_PUBLIC_URL, the address that Slack should call")
	}
	if s.manifestOnly {
		manifest := s.slack().manifest
		return s.result(struct {
			Manifest string `json:"manifest"`
		}{manifest}, func() { fmt.Fprint(s.stdout, manifest) })
	}
	if agent := cmp.Or(s.agentShell(), s.env.Values["COORD_AGENT"]); agent != "" {
		return fmt.Errorf("only a person can set up chat, and this shell belongs to %.40s; use a terminal of your own", agent)
	}

	signals := catchSignals()
	defer signals.release()
	ctx, stop := signals.until(ctx)
	defer stop()
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)

	s.prompter = newPrompter(s.stdin, s.stderr)
	if s.platform, err = s.choosePlatform(ctx, name); err == nil {
		err = s.saveTokens(ctx)
	}
	if err == nil {
		s.prompter.onLeaving(func() { interrupt(signalled{os.Interrupt}) })
		err = s.withGateway(ctx, s.tryOut)
	}
	if errors.Is(err, context.Canceled) {
		return gate.ErrInterrupted
	}
	return err
}

// guide writes instructions for the person at the terminal.
func (s *setup) guide(format string, args ...any) {
	fmt.Fprintln(s.stderr, safetext.Prose(fmt.Sprintf(format, args...)))
}

// setupResult is what coord setup has done.
type setupResult struct {
	Platform string          `json:"platform"`
	Config   string          `json:"config,omitempty"` // the file, if it was written
	Person   string          `json:"person"`
	Account  string          `json:"account"`
	Approval client.Approval `json:"approval"`
	Next     []string        `json:"next"` // commands to run
}

// tryOut pairs the caller, and has them answer a first card.
func (s *setup) tryOut(ctx context.Context, c *client.Client, temporary bool) error {
	result := setupResult{Platform: s.platform.name, Next: []string{`coord gate --title "Say hello" -- echo hello`}}
	if temporary {
		result.Next = slices.Insert(result.Next, 0, "coord serve")
	}
	if s.bot != "" {
		result.Config = s.env.Dir.Path(home.ConfigFile)
	}
	err := s.awaitConnection(ctx, c)
	if err != nil {
		return err
	}
	if result.Person, result.Account, err = s.pair(ctx, c); err != nil {
		return err
	}
	s.say("sending you a first card in %s; approve it there", platformTitle(s.platform.name))
	w := s.newWaiting(c, true)
	result.Approval, err = w.askAndWait(ctx, client.ApprovalRequest{
		Title: "Finish setting up Coordigent", Detail: "This is a first card, from coord setup. Approving it runs nothing.",
		Approvers: []string{result.Person}, ExpiresIn: "15m",
	})
	if err != nil {
		return err
	}
	status := outcomeStatus(result.Approval)
	if status == exitNoDecision {
		s.say("run `coord setup %s` again for another card; it keeps what is done", s.platform.name)
		return cmp.Or[error](s.result(result, func() {}), exit(status))
	}
	result.Approval = w.Receive(ctx, result.Approval)
	return cmp.Or[error](s.result(result, func() {
		s.print("%s is set up for %s.", platformTitle(result.Platform), result.Person)
		if temporary {
			s.print("\nStart the gateway, and leave it running:\n  %s", result.Next[0])
		}
		s.print("\nPut a command behind an approval:\n  %s", result.Next[len(result.Next)-1])
		s.print("\nThen `coord init`, in a repository, gates your coding agents there.\n`coord` shows who needs you in the terminal, and `coord web` in a browser.")
	}), exit(status))
}

// pair returns the caller and their account on the platform, pairing one if need be.
func (s *setup) pair(ctx context.Context, c *client.Client) (person, account string, err error) {
	me, err := c.Me(ctx)
	if err != nil {
		return "", "", err
	}
	for _, account := range me.Accounts {
		if strings.HasPrefix(account, s.platform.name+":") {
			s.say("%s is paired already, as %s", me.Person, account)
			return me.Person, account, nil
		}
	}
	pairing, err := c.CreatePairing(ctx, client.NewPairing{})
	if err != nil {
		return "", "", err
	}
	pairing.Invitations = slices.DeleteFunc(pairing.Invitations, func(i client.Invitation) bool { return i.Platform != s.platform.name })
	s.guide("")
	if err := s.printPairing(pairing); err != nil {
		return "", "", err
	}
	if pairing, err = s.awaitPairing(ctx, c, pairing); err == nil {
		s.say("paired: %s is %s", pairing.Account, pairing.Person)
	}
	return pairing.Person, pairing.Account, err
}
