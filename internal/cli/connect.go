package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
)

// connect finds the gateway: where the settings say, or else that of the login, or
// else on this machine.
func (a *app) connect() (*client.Client, error) {
	return a.connectWith(ownToken)
}

func ownToken(l home.Login) string { return cmp.Or(l.Own.Token, l.Machine.Token) }

// connectAsMachine is connect for what serves agents, and so must outlast a logout.
func (a *app) connectAsMachine() (*client.Client, error) {
	return a.connectWith(func(l home.Login) string { return cmp.Or(l.Machine.Token, l.Own.Token) })
}

func (a *app) connectWith(tokenOf func(home.Login) string) (*client.Client, error) {
	config, err := a.locate(tokenOf)
	if err != nil {
		return nil, err
	}
	return a.newClient(config)
}

func (a *app) newClient(config client.Config) (*client.Client, error) {
	c, err := client.New(config)
	if err != nil {
		return nil, fmt.Errorf("%w (COORD_URL, COORD_TOKEN)", err)
	}
	return c.As(a.as), nil
}

func (a *app) locate(tokenOf func(home.Login) string) (client.Config, error) {
	env, err := home.Load(a.environ, "")
	if err != nil {
		return client.Config{}, err
	}
	config := client.Config{
		URL: env.Values["COORD_URL"], Token: env.Values["COORD_TOKEN"],
		Agent: env.Values["COORD_AGENT"], Shell: a.agentShell(),
	}
	if config.URL == "" || config.Token == "" {
		login, err := env.Dir.Login()
		if err != nil {
			return client.Config{}, err
		}
		if config.URL = cmp.Or(config.URL, login.URL); sameURL(config.URL, login.URL) {
			config.Token = cmp.Or(config.Token, tokenOf(login))
		}
	}
	local, err := localURL(env)
	if err != nil {
		return client.Config{}, err
	}
	config.URL = cmp.Or(config.URL, local)
	if config.Token == "" {
		if config.URL != local && !isLoopback(config.URL) {
			return client.Config{}, errors.New("COORD_URL names another machine, which must not get this one's token; run `coord login`, or set COORD_TOKEN too")
		}
		stored, err := env.Dir.Read(home.TokenFile)
		if config.Token = cmp.Or(env.Values["COORD_ADMIN_TOKEN"], stored); err != nil && config.Token == "" {
			return client.Config{}, fmt.Errorf("cannot read the gateway's token: %w; set COORD_TOKEN", err)
		}
	}
	return config, nil
}

// localURL is where this machine's gateway is, or would be.
func localURL(env home.Env) (string, error) {
	listen := env.Values["COORD_LISTEN"]
	if _, port, _ := net.SplitHostPort(listen); listen != "" && port == "" { // or the token would go to port 80
		return "", errors.New("COORD_LISTEN must be a host and a port, such as 127.0.0.1:4242")
	}
	if listen != "" && !strings.HasSuffix(listen, ":0") {
		return home.LocalURL(listen), nil
	}
	announced, err := env.Dir.Read(home.URLFile)
	return cmp.Or(announced, "http://127.0.0.1:4242"), err
}

func sameURL(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.Host == "" || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}

// calling adapts a command that talks to the gateway.
func (a *app) calling(run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.connect()
		if err == nil {
			c, err = a.inSession(cmd.Context(), c)
		}
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}

// connectLocally calls the gateway that runs in dir as its admin, whatever other
// gateway the settings point commands to.
func connectLocally(dir home.Dir) (*client.Client, error) {
	url, urlErr := dir.Read(home.URLFile)
	token, tokenErr := dir.Read(home.TokenFile)
	if err := errors.Join(urlErr, tokenErr); err != nil || url == "" {
		return nil, cmp.Or(err, errors.New("the store is in use, but not by a gateway that is serving; try again in a moment"))
	}
	return client.New(client.Config{URL: url, Token: token})
}

// connectBeside calls the gateway in this process as its admin, whatever COORD_URL names.
func connectBeside(settings gateway.Settings, address string) (*client.Client, home.Dir, error) {
	dir, err := home.Find(settings.Home)
	if err != nil {
		return nil, dir, err
	}
	stored, _ := dir.Read(home.TokenFile) // the gateway starts only with one of the two
	c, err := client.New(client.Config{URL: address, Token: cmp.Or(settings.AdminToken, stored)})
	return c, dir, err
}
