package e2e_test

import (
	"regexp"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// gateDesk is a gateway whose folder has job.sh, a script that notes each run.
type gateDesk struct{ relayTeam }

const gateJob = "#!/bin/sh\necho ran >>runs\n"

func gateStart(tb testing.TB, options rig.Options, agents ...string) gateDesk {
	tb.Helper()
	g := gateDesk{relayStart(tb, options, agents...)}
	g.Write("job.sh", gateJob)
	return g
}

func gateOn(transports ...rig.Transport) rig.Options { return rig.Options{Transports: transports} }

// gateWaiter is a command that waits for a request.
type gateWaiter struct {
	*rig.Process

	id string
}

var gateWaitLine = regexp.MustCompile(`to decide request (\w+),`)

// gatePark starts coord, and returns once it waits.
func gatePark(shell rig.Shell, args ...string) gateWaiter {
	shell.TB.Helper()
	p := shell.Start(args...)
	p.Says("they can answer")
	return gateWaiter{p, gateWaitLine.FindStringSubmatch(p.Stderr.String())[1]}
}

// park puts job.sh behind a gate.
func (g gateDesk) park(flags ...string) gateWaiter {
	g.TB.Helper()
	return gatePark(g.Shell, append(append([]string{"gate"}, flags...), "--", "./job.sh")...)
}

func (g gateDesk) request(id string) client.Approval {
	g.TB.Helper()
	return rig.Must(g.Client().Approval(rig.Context(g.TB), id))(g.TB)
}

func (g gateDesk) is(id string, want client.ApprovalStatus) client.Approval {
	g.TB.Helper()
	r := g.request(id)
	relayEqual(g.TB, "the status of "+id, r.Status, want)
	return r
}

func (g gateDesk) ran(times int) {
	g.TB.Helper()
	relayEqual(g.TB, "the number of runs", len(g.Read("runs"))/len("ran\n"), times)
}

// onThread returns the messages of one kind on a request's thread.
func (g gateDesk) onThread(id, kind string) (list []client.Message) {
	g.TB.Helper()
	for _, m := range rig.Must(g.Client().Thread(rig.Context(g.TB), g.request(id).ThreadID, client.Page{}))(g.TB).Messages {
		if m.Kind == kind {
			list = append(list, m)
		}
	}
	return list
}
