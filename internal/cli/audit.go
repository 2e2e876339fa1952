package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/timers"
)

func (a *app) auditCommand() *cobra.Command {
	var filter client.AuditFilter
	var since, until string
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show who asked, decided, was refused or changed a rule",
		Long: `Show the audit trail, oldest first. The admin sees all of it, and anyone else
what they did and what concerns their agents. With --json it is JSON Lines.`,
		Example: `coord audit --kind request.approved --since 24h
coord audit --json >trail.jsonl`,
		Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) (err error) {
			if filter.Since, err = moment("--since", since); err != nil {
				return err
			}
			if filter.Until, err = moment("--until", until); err != nil {
				return err
			}
			return a.printAudit(ctx, c, filter)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&filter.Kind, "kind", "", "only this `KIND`, such as request.denied, or request for all of those")
	flags.StringVar(&filter.By, "by", "", "only what the person of this `NAME` did")
	flags.StringVar(&filter.Agent, "agent", "", "only what concerns this `AGENT`")
	flags.StringVar(&filter.Request, "request", "", "only what concerns the request with this `ID`")
	flags.StringVar(&since, "since", "", "only from this `TIME` on: 2026-03-01, 2026-03-01T08:00:00Z, or 24h for that long ago")
	flags.StringVar(&until, "until", "", "only before this `TIME`")
	cmd.AddCommand(a.auditVerifyCommand())
	return cmd
}

// moment reads a time, a local date, or how long ago.
func moment(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := timers.ParseDuration(text); err == nil {
		return time.Now().Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, usagef("%s is %.40q; write it as 2026-03-01, 2026-03-01T08:00:00Z or 24h", flag, text)
}

func eachAuditEntry(ctx context.Context, c *client.Client, filter client.AuditFilter, visit func(client.AuditEntry) error) error {
	for page := (client.Page{Limit: 1000}); ; {
		list, err := c.Audit(ctx, filter, page)
		for _, e := range list.Items {
			if err := visit(e); err != nil {
				return err
			}
		}
		if page.Cursor = list.Next; err != nil || list.Next == "" {
			return err
		}
	}
}

func (a *app) printAudit(ctx context.Context, c *client.Client, filter client.AuditFilter) error {
	if a.json {
		return eachAuditEntry(ctx, c, filter, func(e client.AuditEntry) error { return a.printJSONIndented(e, "") })
	}
	entries, err := collect(0, func(page client.Page) (client.List[client.AuditEntry], error) { return c.Audit(ctx, filter, page) })
	if err == nil {
		table(a, entries, "no entry matches; `coord audit` with no filter shows the kinds and names, such as request.approved", "SEQ\tAT\tKIND\tBY\tVIA\tREQUEST\tABOUT", func(e client.AuditEntry) []string {
			var about []string
			for _, name := range slices.Sorted(maps.Keys(e.Detail)) {
				about = append(about, name+"="+e.Detail[name])
			}
			return []string{strconv.FormatUint(e.Seq, 10), clock(e.At), e.Kind, e.By, e.Via, e.Request, cmp.Or(e.Detail["title"], strings.Join(about, " "))}
		})
	}
	return err
}

func (a *app) auditVerifyCommand() *cobra.Command {
	var anchors []string
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Find an altered or missing entry",
		Long: `Check the gateway's whole trail, or a FILE that ` + "`coord audit --json`" + ` wrote with no
filter. The exit status is 1 if an entry is altered or missing.

It prints an anchor. Whoever can write to the store can rewrite the trail and its
hashes, so keep the anchor elsewhere, and give it to a later check.`,
		Example: "coord audit verify\ncoord audit verify trail.jsonl --anchor 1204:9f86d081…",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var v audit.Verifier
			for _, text := range anchors {
				var anchor audit.Anchor
				if _, err := fmt.Sscanf(strings.ToLower(text), "%d:%s", &anchor.Seq, &anchor.Hash); err != nil || len(anchor.Hash) != 64 {
					return usagef("--anchor is %.80q; give it whole, as `coord audit verify` printed it", text)
				}
				v.Anchors = append(v.Anchors, anchor)
			}
			if len(args) == 1 {
				err = verifyFile(&v, args[0])
			} else {
				err = a.calling(func(ctx context.Context, c *client.Client, _ []string) error { return verifyGateway(ctx, &v, c) })(cmd, nil)
			}
			if err = cmp.Or(err, v.End()); err != nil {
				return err
			}
			return a.result(struct {
				First  uint64 `json:"first"`
				Last   uint64 `json:"last"`
				Anchor string `json:"anchor"`
			}{v.First, v.Last.Seq, v.Last.String()}, func() {
				if v.First == 0 {
					a.print("The trail is empty.")
					return
				}
				a.print("Entries %d to %d are whole.\nAnchor: %s", v.First, v.Last.Seq, v.Last)
			})
		},
	}
	cmd.Flags().StringArrayVar(&anchors, "anchor", nil, "an `ANCHOR` from an earlier check, which must still hold")
	return cmd
}

// verifyGateway does its own sums, and does not take the gateway's word.
func verifyGateway(ctx context.Context, v *audit.Verifier, c *client.Client) error {
	head, err := c.AuditHead(ctx)
	if err != nil {
		return err
	}
	v.Anchors = append(v.Anchors, audit.Anchor(head))
	return eachAuditEntry(ctx, c, client.AuditFilter{}, func(e client.AuditEntry) error { return v.Next(audit.Entry(e)) })
}

func verifyFile(v *audit.Verifier, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w; name a file that `coord audit --json` wrote, or none to check the gateway's trail", path, errors.Unwrap(err))
	}
	defer file.Close()
	lines := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.DisallowUnknownFields()
	for {
		var e audit.Entry
		switch err := lines.Decode(&e); {
		case errors.Is(err, io.EOF) && v.First > 0:
			return nil
		case errors.Is(err, io.EOF):
			return fmt.Errorf("%s is empty; export the trail with `coord audit --json`", path)
		case err != nil:
			return fmt.Errorf("%s: what follows entry %d is no entry (%w); export the trail with `coord audit --json`", path, v.Last.Seq, err)
		}
		if err := v.Next(e); err != nil {
			return err
		}
	}
}
