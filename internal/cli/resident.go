package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/residence"
)

func (a *app) agentCreateCommand() *cobra.Command {
	var (
		spec client.NewAgent
		how  residence.Registration
	)
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Register an agent that you own", Args: takes(1, 1),
		Long: `Register an agent that you own.

With --client or --run, a message wakes it: this machine's runner starts it in its
folder. With a client and no folder, it has only the message tools. With neither
flag it is a mailbox.`,
		Example: `coord agent create api --dir ~/projects/backend --client claude
coord agent create health --client claude --knowledge ~/notes/health
coord agent create echo --run 'tail -n 20'`,
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			spec.Name, spec.Namespace = args[0], cmp.Or(spec.Namespace, repo.Namespace(how.Dir))
			agent, err := a.register(ctx, c, spec, how)
			if err := a.printAgent(agent, err); err != nil || a.json {
				return err
			}
			if agent.Client == "" {
				a.say("it is a mailbox, which nothing wakes, since it has no --client or --run; `coord message inbox --as %s` lists its mail", agent.Name)
			} else {
				a.say("a message wakes it, while `coord serve` or `coord runner` runs on this machine; try `coord ask %s/%s \"Who are you?\"`", agent.Namespace, agent.Name)
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&spec.Namespace, "namespace", "", "its namespace (default: the repository of --dir or of this folder, else \"default\")")
	flags.StringVar(&spec.Username, "username", "", "a second name (default: NAME)")
	flags.StringVar(&how.Dir, "dir", "", "the `FOLDER` it works in")
	flags.StringVar(&how.Client, "client", "", "the `CLIENT` to start: "+strings.Join(residence.Clients, ", "))
	flags.StringVar(&how.Run, "run", "", "a shell `COMMAND` that reads the prompt and prints the answer; with --client, the one that starts the client")
	flags.StringVar(&how.Knowledge, "knowledge", "", "a `FOLDER` whose most relevant sections go into its prompt")
	return cmd
}

// register makes an agent on the gateway and, unless it is a mailbox, lets this
// machine's runner start it.
func (a *app) register(ctx context.Context, c *client.Client, spec client.NewAgent, how residence.Registration) (agent client.Agent, err error) {
	if how.Dir, err = realFolder("--dir", how.Dir); err != nil {
		return agent, err
	}
	if how.Knowledge, err = realFolder("--knowledge", how.Knowledge); err != nil {
		return agent, err
	}
	if how, err = startable(how); err != nil {
		return agent, err
	}
	dir, err := a.homeDir()
	if err != nil {
		return agent, err
	}
	return residence.Admit(ctx, c, dir, spec, how)
}

// startable settles the client that --client and --run mean, and checks the flags together.
func startable(how residence.Registration) (residence.Registration, error) {
	if how.Client = strings.ToLower(strings.TrimSpace(how.Client)); how.Run != "" {
		how.Client = cmp.Or(how.Client, residence.Command)
	}
	switch {
	case how.Client == "" && how.Knowledge != "":
		return how, usagef("--knowledge needs something to read it; add --client or --run")
	case how.Client == "":
		return how, nil
	}
	if err := how.Check(); err != nil {
		return how, usageError{err}
	}
	return how, nil
}

// realFolder resolves links, since that is how a client names the folder it is in.
func realFolder(flag, dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	if info, err := os.Stat(dir); err != nil && strings.HasPrefix(dir, "~") {
		return "", fmt.Errorf("%s %s is not a folder, since the shell left its ~ as it is; write $HOME in its place", flag, dir)
	} else if err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s %s is not a folder; create it, or name another", flag, dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (a *app) folderOf(agent client.Agent) (residence.Folder, error) {
	dir, err := a.homeDir()
	if err != nil {
		return residence.Folder{}, err
	}
	return residence.Of(dir, agent.ID)
}

func (a *app) unregister(agent client.Agent) error {
	folder, err := a.folderOf(agent)
	if err != nil {
		return err
	}
	return folder.Unregister()
}

// filesOf says where an agent's prompt files go, if this machine starts it.
func (a *app) filesOf(agent client.Agent) string {
	folder, err := a.folderOf(agent)
	if err != nil {
		return ""
	}
	if _, registered, _ := folder.Registration(); !registered {
		return ""
	}
	return string(folder.Dir)
}
