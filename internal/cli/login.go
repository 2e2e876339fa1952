package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/home"
)

func (a *app) loginCommand() *cobra.Command {
	var token string
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Log in to a team's gateway, by a code in chat or with a token",
		Long: `Log in to the gateway at URL, or else at COORD_URL, or else the last one. It prints
a code; send that to the bot, and confirm what it shows you. With --token, that is
exchanged for one that only you have seen.

This machine's hooks and runner get a token of their own, which cannot act as you.
With --json, one line gives the code, and a second says who is logged in. The exit
status is 77 if the login is refused, and 75 if the code expires.`,
		Example: `coord login https://coord.example.com
coord login https://coord.example.com --token - <invitation.txt`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if token == "-" {
				token, err = a.readStdin("token")
			}
			if err == nil && cmd.Flags().Changed("token") && strings.TrimSpace(token) == "" {
				err = usagef("the token is empty; give the one that `coord token --person` printed")
			}
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.login(ctx, strings.Join(args, ""), token)
		},
	}
	cmd.Flags().StringVar(&token, "token", "", "log in with this `TOKEN`, and not in chat; - reads stdin")
	return cmd
}

func (a *app) login(ctx context.Context, address, token string) error {
	env, err := a.ownEnv("log in")
	if err != nil {
		return err
	}
	local, err := localURL(env)
	if err != nil {
		return err
	}
	before, _ := env.Dir.Login() // a damaged one is replaced
	c, err := client.New(client.Config{URL: cmp.Or(address, env.Values["COORD_URL"], before.URL, local), Token: token})
	if err != nil {
		return err
	}
	if set := env.Values["COORD_URL"]; set != "" && !sameURL(set, c.URL()) {
		return errors.New("COORD_URL names another gateway, so no command would use this login; unset it first")
	}
	machine, _ := os.Hostname() // it is only a label
	login := home.Login{URL: c.URL()}
	if login.Person, login.Own, err = a.getLogin(ctx, c, token != "", machine); errors.Is(err, client.ErrUnavailable) {
		a.say("%v", err)
		a.say("check the address with your team's admin, and give it as: coord login URL")
		return exit(exitUnreachable)
	} else if err != nil {
		return err
	}
	if before.URL == login.URL && before.Person == login.Person && works(ctx, before.URL, before.Machine) {
		login.Machine, before.Machine = before.Machine, home.Credential{} // running hooks hold it
	}
	// On the gateway's own machine, logging out goes back to the gateway's token.
	var hooksErr error
	if announced, _ := env.Dir.Read(home.URLFile); login.Machine.Token == "" && !sameURL(announced, login.URL) {
		login.Machine, hooksErr = machineToken(ctx, login, cmp.Or(machine, "unnamed"))
	}
	if err := errors.Join(env.Dir.SaveLogin(login), hooksErr); err != nil {
		return err
	}
	if err := errors.Join(endToken(ctx, before.URL, before.Own), endToken(ctx, before.URL, before.Machine)); err != nil {
		a.say("the login before this one could not be revoked: %v", err)
	}
	if env.Values["COORD_TOKEN"] != "" {
		a.say("COORD_TOKEN is set, and comes before the login; unset it")
	}
	return a.result(loginView{login.URL, login.Person}, func() { a.print("Logged in to %s as %s.", login.URL, login.Person) })
}

type loginView struct {
	URL    string `json:"url"`
	Person string `json:"person"`
}

func (a *app) getLogin(ctx context.Context, c *client.Client, byToken bool, machine string) (person string, _ home.Credential, _ error) {
	if byToken {
		token, err := c.LogIn(ctx, client.NewLogin{Machine: machine})
		if unauthorized(err) {
			err = errors.New("that token is wrong, used or revoked; the admin's `coord token --person NAME` makes one for a first login, and your own `coord token` for any other")
		}
		return token.Person, home.Credential{ID: token.ID, Token: token.Token}, err
	}
	login, err := c.StartLogin(ctx, client.NewLogin{Machine: machine})
	if err != nil {
		return "", home.Credential{}, err
	}
	own := home.Credential{ID: login.TokenID, Token: login.Token}
	login.Token = ""
	err = a.result(login, func() {
		a.print("Within %s, send this to the bot in your private chat, and confirm:", span(time.Until(login.ExpiresAt).Round(time.Minute)))
		for _, how := range login.Commands {
			a.print("  %-9s %s", platformTitle(how.Platform), how.Command)
		}
	})
	if err != nil {
		return "", home.Credential{}, err
	}
	done, err := a.awaitChange(ctx, login.PeopleChange, func() (client.PeopleChange, error) {
		now, err := c.Login(ctx, login.ID)
		return now.PeopleChange, err
	})
	return done.Person, own, err
}

func machineToken(ctx context.Context, login home.Login, machine string) (home.Credential, error) {
	c, err := client.New(client.Config{URL: login.URL, Token: login.Own.Token})
	if err != nil {
		return home.Credential{}, err
	}
	token, err := c.CreateToken(ctx, client.NewToken{Machine: machine})
	return home.Credential{ID: token.ID, Token: token.Token}, err
}

func works(ctx context.Context, address string, held home.Credential) bool {
	c, err := client.New(client.Config{URL: address, Token: held.Token})
	if err == nil {
		_, err = c.Me(ctx)
	}
	return err == nil
}

// endToken has a token revoke itself, unless it has ended already.
func endToken(ctx context.Context, address string, held home.Credential) error {
	if held.Token == "" {
		return nil
	}
	c, err := client.New(client.Config{URL: address, Token: held.Token})
	if err == nil {
		_, err = c.RevokeToken(ctx, held.ID)
	}
	if unauthorized(err) {
		return nil
	}
	return err
}

func unauthorized(err error) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Status == http.StatusUnauthorized
}

func (a *app) logoutCommand() *cobra.Command {
	var machine, force bool
	cmd := &cobra.Command{
		Use:   "logout",
		Short: "Revoke this machine's login",
		Long: `Revoke this machine's login, and forget it. Its hooks and runner keep their own
token, and so go on gating your agents, unless you add --machine.

With no chat account, only a token of your own can log you in again. Keep one from
"coord token", and add --force.`,
		Example: `coord logout
coord logout --machine`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.logout(cmd.Context(), machine, force) },
	}
	cmd.Flags().BoolVar(&machine, "machine", false, "also revoke the token of this machine's hooks and runner")
	cmd.Flags().BoolVar(&force, "force", false, "log out even with no chat account to log in again by")
	return cmd
}

// hasOnlyTokens reports whether the gateway says that the person has no other way
// in. If it cannot be asked, that must not stop a logout.
func hasOnlyTokens(ctx context.Context, login home.Login) bool {
	c, err := client.New(client.Config{URL: login.URL, Token: login.Own.Token})
	if err != nil || login.Own.Token == "" {
		return false
	}
	me, err := c.Me(ctx)
	return err == nil && !me.Admin && len(me.Accounts) == 0
}

func (a *app) logout(ctx context.Context, machine, force bool) error {
	env, err := a.ownEnv("log out")
	if err != nil {
		return err
	}
	login, err := env.Dir.Login()
	if err != nil {
		return err
	}
	if login.URL == "" {
		return errors.New("this machine is not logged in; `coord token revoke` ends any other token")
	}
	if !force && hasOnlyTokens(ctx, login) {
		return errors.New("you are still logged in: with no chat account, only a token of your own can log you in again, and the admin cannot make one. " +
			"Keep one from `coord token`, or run `coord pair`; `coord logout --force` logs out as it is")
	}
	ending := []home.Credential{login.Own}
	if login.Own = (home.Credential{}); machine {
		ending, login.Machine = append(ending, login.Machine), home.Credential{}
	}
	// They are forgotten even if the gateway cannot be told.
	if err := env.Dir.SaveLogin(login); err != nil {
		return err
	}
	var failures []error
	for _, held := range ending {
		if err := endToken(ctx, login.URL, held); err != nil {
			failures = append(failures, fmt.Errorf("token %s is forgotten here but not revoked, so run `coord token revoke %[1]s` later: %w", held.ID, err))
		}
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return a.result(loginView{login.URL, login.Person}, func() {
		a.print("Logged out of %s.", login.URL)
		if login.Machine.Token != "" {
			a.print("This machine's hooks and runner keep their token; `coord logout --machine` revokes that too.")
		}
	})
}
