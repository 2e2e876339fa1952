package install

import (
	"io"
	"slices"
	"time"

	"github.com/spf13/pflag"
)

// keepFlags sets the flags of a client's hooks: as given, or else as they are, so
// that a run which only mends a path does not end the mirroring. A file that came
// with the repository has no say.
func (r *run) keepFlags(c *client, given Options) {
	r.Mirror, r.KeepParked, r.Wait, r.Patience = given.Mirror, given.KeepParked, given.Wait, given.Patience
	hooks := c.parts[0]
	for _, f := range r.hooked(c) {
		if f != r.open(hooks.user) && r.tracked(hooks.root, f) {
			continue
		}
		flags := pflag.NewFlagSet("hook", pflag.ContinueOnError)
		flags.SetOutput(io.Discard)
		mirror, keepParked := flags.Bool("mirror", false, ""), flags.Bool("keep-parked", false, "")
		wait, patience := flags.Duration("wait", given.Wait, ""), flags.Duration("patience", 0, "")
		if flags.Parse(parseLine(r.findHooks(f.json())[0].line).args) != nil {
			continue // edited by hand into something else, and about to be rewritten
		}
		if slices.Contains(given.Keep, "mirror") {
			r.Mirror = *mirror
		}
		if slices.Contains(given.Keep, "keep-parked") {
			r.KeepParked = *keepParked
		}
		if slices.Contains(given.Keep, "wait") {
			r.Wait = between(*wait, MinWait, MaxWait)
		}
		if slices.Contains(given.Keep, "patience") {
			r.Patience = between(*patience, 0, MaxPatience)
		}
	}
}

func between(d, least, most time.Duration) time.Duration { return min(max(d, least), most) }
