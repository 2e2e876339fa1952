// Package cli is the coord command. It parses arguments, calls the gateway
// through package client, and prints; it holds no rule.
package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/internal/version"
)

// app is one run of the command.
type app struct {
	stdin   io.Reader
	stdout  io.Writer
	stderr  io.Writer
	environ []string

	json    bool   // --json
	as      string // --as
	running bool   // the arguments were accepted
}

// Main runs the command line of this process and returns its exit status.
func Main() int {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, environ: os.Environ()}
	if options, ok := plainHook(os.Args[1:]); ok {
		return a.hook(context.Background(), options)
	}
	return a.finish(a.root().ExecuteContextC(context.Background()))
}

// Commands returns the tree of commands, to be described and not run.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "coord",
		Short: "Park an agent until a person approves, and let agents and people talk",
		Long:  liveHelp,
		Example: `coord
coord demo
coord gate --title "Drop users.fax" -- ./migrate.sh`,
		Version:           version.String(),
		Args:              onlyCommands,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.accept,
		RunE:              a.calling(a.live),
	}
	root.SetOut(revealing{a.stdout})
	root.SetErr(revealing{a.stderr})
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")

	cobra.EnableCommandSorting = false
	addGroup(root, "Run", a.serveCommand(), a.demoCommand(), a.webCommand(), a.doctorCommand(), a.serviceCommand(), a.versionCommand())
	addGroup(root, "Set up", a.setupCommand(), a.pairCommand(), a.initCommand(), a.loginCommand(), a.logoutCommand(), a.tokenCommand(), a.peopleCommand())
	addGroup(root, "Approvals", a.gateCommand(), a.approvalCommand(), a.decideCommand("approve"), a.decideCommand("deny"), a.policyCommand(), a.auditCommand())
	addGroup(root, "Messages", a.msgCommand(), a.sessionsCommand(), a.askCommand(), a.messageCommand(), a.threadCommand(), a.suCommand())
	addGroup(root, "Agents", a.agentCommand(), a.accessCommand(), a.filesCommand(), a.pauseCommand(), a.resumeCommand())
	addGroup(root, "Tasks", a.taskCommand())
	addGroup(root, "Operate", a.backupCommand(), a.restoreCommand(), a.readyCommand())
	addGroup(root, "For clients", a.hookCommand(), a.statuslineCommand(), a.mcpCommand(), a.runnerCommand())

	root.InitDefaultCompletionCmd()
	polish(root)
	root.SetFlagErrorFunc(flagMistake)
	root.SetVersionTemplate("coord {{.Version}}\n")
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = helpTopic
	}
	return root
}

// accept marks the point after which an error is no longer one of usage.
func (a *app) accept(cmd *cobra.Command, _ []string) error {
	if err := cmd.ValidateRequiredFlags(); err != nil {
		return err
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	a.running = true
	return nil
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// polish gives every command an indented example, and makes a command that only
// holds others refuse a word that is not one of them.
func polish(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		polish(child)
	}
	switch {
	case cmd.Example != "":
		cmd.Example = "  " + strings.ReplaceAll(cmd.Example, "\n", "\n  ")
	case cmd.HasSubCommands():
		cmd.Example = cmd.Commands()[0].Example
	default:
		cmd.Example = "  " + cmd.CommandPath()
	}
	if cmd.HasParent() && !cmd.Runnable() {
		cmd.Args = onlyCommands
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
}

func group(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.AddCommand(children...)
	return cmd
}

// withAs gives a command, and those under it, the --as flag.
func (a *app) withAs(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().StringVar(&a.as, "as", "", "act as this `AGENT` of yours")
	return cmd
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.result(struct {
				Version string `json:"version"`
			}{version.String()}, func() { a.print("coord %s", version.String()) })
		},
	}
}
