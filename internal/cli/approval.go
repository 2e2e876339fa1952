package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/safetext"
)

func (a *app) approvalCommand() *cobra.Command {
	return group("approval", "Make, list and follow requests",
		a.approvalRequestCommand(),
		a.approvalListCommand(),
		&cobra.Command{
			Use: "show ID", Short: "Show a request and what has come of it", Example: "coord approval show 7k2m9xqp", Args: takes(1, 1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				approval, err := c.Approval(ctx, args[0])
				if err != nil {
					return err
				}
				return a.result(approval, func() { a.printApproval(approval) })
			}),
		},
		&cobra.Command{
			Use: "wait ID", Short: "Wait for a request to end", Example: "coord approval wait 7k2m9xqp && ./deploy.sh", Args: takes(1, 1),
			Long: "Wait for a request to end. The exit status is 0 approved, 77 denied, 75 expired or withdrawn.\nIt spends no grant, and Ctrl-C leaves the request open.",
			RunE: a.calling(a.approvalWait),
		},
		&cobra.Command{
			Use: "cancel ID [NOTE]", Short: "Withdraw a request", Example: `coord approval cancel 7k2m9xqp "no longer needed"`, Args: takes(1, -1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				return a.ended(c.CancelApproval(ctx, args[0], strings.Join(args[1:], " ")))
			}),
		},
		&cobra.Command{
			Use: "revoke ID", Short: "End an approval for a session", Example: "coord approval revoke 7k2m9xqp", Args: takes(1, 1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				approval, err := c.RevokeAllowance(ctx, args[0])
				if err != nil {
					return err
				}
				return a.result(approval, func() { a.print("%s: %s", approval.ID, allowance(approval)) })
			}),
		},
	)
}

func (a *app) approvalRequestCommand() *cobra.Command {
	var (
		flags  requestFlags
		action string
		wait   bool
	)
	cmd := &cobra.Command{
		Use:   "request [flags] [-- COMMAND...]",
		Short: "Ask for an approval, and print the request's id",
		Long: `Ask for an approval, and print the request's id. Nothing is run.

With a command and a --key, a later "coord gate" with both spends the approval.`,
		Example: `coord approval request --title "Ship 2.4" --detail "All checks are green" --wait`,
		Args:    takesCommand(0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, argv []string) (err error) {
			scope := client.Scope{Action: action}
			if len(argv) > 0 && action != "" {
				return usagef("give --action or a command, not both")
			} else if len(argv) > 0 {
				if scope, err = (gate.Command{Argv: argv, Dir: "."}).Scope(); err != nil {
					return err
				}
			}
			request, err := flags.request(scope)
			if err != nil {
				return err
			}
			return a.approvalRequest(ctx, a.newWaiting(c, true), request, wait)
		}),
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&action, "action", "", "exactly what will be done, if it is not a command")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the outcome, and exit as \"approval wait\" does")
	return a.withAs(cmd)
}

func (a *app) approvalRequest(ctx context.Context, w *waiting, request client.ApprovalRequest, wait bool) error {
	if !wait {
		approval, err := w.Ask(ctx, request)
		if err != nil {
			return err
		}
		for _, warning := range approval.Warnings {
			a.say("warning: %s", warning)
		}
		return a.result(approval, func() { a.print("%s", approval.ID) })
	}
	signals := catchSignals()
	defer signals.release()
	waiting, stop := signals.until(ctx)
	defer stop()
	approval, err := w.askAndWait(waiting, request)
	if err != nil {
		return err
	}
	return a.waited(w.Receive(ctx, approval))
}

func (a *app) approvalWait(ctx context.Context, c *client.Client, args []string) error {
	approval, err := c.Approval(ctx, args[0])
	if err != nil {
		return err
	}
	// Someone who only watches another agent's request does not pick it up.
	me, err := c.Me(ctx)
	if err != nil {
		return err
	}
	agent, err := c.Agent(ctx, approval.AgentID)
	if err != nil {
		return err
	}
	w := a.newWaiting(c, me.Agent != nil || agent.Kind == "job" && agent.Owner == me.Person)
	if approval, err = w.wait(ctx, approval); err != nil {
		return err
	}
	return a.waited(w.Receive(ctx, approval))
}

func (a *app) waited(approval client.Approval) error {
	return cmp.Or[error](a.result(approval, func() { a.print("%s", approval.Status) }), exit(outcomeStatus(approval)))
}

func (a *app) approvalListCommand() *cobra.Command {
	var (
		status string
		limit  int
	)
	statuses := []string{"all", "pending", "approved", "denied", "expired", "cancelled"}
	cmd := &cobra.Command{
		Use: "list", Short: "List requests, newest first", Example: "coord approval list --status pending", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
			if status = strings.ToLower(status); !slices.Contains(statuses, status) {
				return usagef("--status must be one of %s", strings.Join(statuses, ", "))
			}
			list, err := collect(limit, func(p client.Page) (client.List[client.Approval], error) {
				return c.Approvals(ctx, client.ApprovalStatus(strings.TrimPrefix(status, "all")), p)
			})
			if err != nil {
				return err
			}
			return a.result(list, func() {
				table(a, list, "there are no such requests", "ID\tSTATUS\tAGENT\tTITLE\t", func(r client.Approval) []string {
					state := r.DecidedBy
					if r.Status == client.Pending {
						state = span(time.Until(r.ExpiresAt)) + " left"
						if r.Tally != "" {
							state += "; " + r.Tally
						}
					} else if state != "" {
						state = "by " + state
					}
					return []string{r.ID, string(r.Status), r.Namespace + "/" + r.Agent, r.Title, state}
				})
			})
		}),
	}
	cmd.Flags().StringVar(&status, "status", "all", strings.Join(statuses, ", "))
	cmd.Flags().IntVar(&limit, "limit", 100, "the most to list; 0 for all")
	return cmd
}

func (a *app) ended(approval client.Approval, err error) error {
	if err != nil {
		return err
	}
	return a.result(approval, func() {
		a.print("%s: %s\n%s", approval.ID, safetext.Mask(approval.Title), cmp.Or(approval.Ending, "Still pending, with "+approval.Tally))
	})
}

func allowance(approval client.Approval) string {
	return cmp.Or(approval.Allowance, &client.Allowance{}).Summary
}

func (a *app) printApproval(r client.Approval) {
	var scripts []string
	for _, s := range r.Scripts {
		scripts = append(scripts, fmt.Sprintf("%s (sha256 %.12s)", safetext.Exact(s.Path), s.SHA256))
	}
	var deadline string
	if r.Status == client.Pending {
		deadline = fmt.Sprintf("%s (%s left)", clock(r.ExpiresAt), span(time.Until(r.ExpiresAt)))
	}
	a.fields(
		"Request", r.ID, "Status", string(r.Status), "Title", safetext.Exact(r.Title),
		"From", fmt.Sprintf("%s/%s, %s's agent", r.Namespace, r.Agent, r.Owner), "Why", safetext.Mask(r.Detail),
		"Action", safetext.Exact(r.Action), "Folder", safetext.Exact(r.Dir), "Scripts", strings.Join(scripts, "\n"),
		"Rule", r.Rule, "Choices", safetext.Exact(strings.Join(r.Choices, "\n")),
		"Approvers", r.AskedOf, "Votes", r.Tally, "Escalated", strings.Join(r.EscalatedTo, ", "), "Deadline", deadline, "Warning", strings.Join(r.Warnings, "\n"),
		"Outcome", r.Ending, "Note", r.Note, "Progress", r.Progress, "Session", allowance(r), "Thread", r.ThreadID,
	)
}
