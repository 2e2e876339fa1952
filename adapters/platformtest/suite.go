// Package platformtest is the conformance suite that every [adapters.Platform]
// passes against its stand-in server, on each of its transports.
//
// It is for this module's tests, and not for outside use.
package platformtest

import (
	"log/slog"
	"testing"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

// Subject is a platform and a transport to put through the suite.
type Subject struct {
	// NewServer starts a fresh stand-in, which the suite closes.
	NewServer func() (standin.Server, error)
	// NewPlatform builds the platform from the stand-in's COORD_* settings. If it
	// is an http.Handler, it serves every path of the URL that they were made for.
	NewPlatform func(settings map[string]string, log *slog.Logger) (adapters.Platform, error)
}

// Run runs every case in parallel, each with a server of its own. Any of them
// also fails if the server saw a violation, or a secret was logged or reported.
func Run(t *testing.T, subject Subject) {
	for _, c := range []struct {
		name string
		run  func(*testing.T, *Rig)
	}{
		{"a post shows its text, links and buttons", postShows},
		{"a reply goes under its parent, and has a later id", replyFollows},
		{"an edit replaces text and buttons, and may be repeated", editReplaces},
		{"a file arrives whole", attachArrives},
		{"each receipt shows as a reaction", receiptsShow},
		{"a plain group has no topics", noTopics},
		{"literal text stays literal and pings nobody", literalText},
		{"content at every limit is accepted", atTheLimits},
		{"failures are classified", failuresClassified},
		{"a lost answer is transient and not retried", lostAnswer},
		{"a blocked chat names its fix and spares the others", blockedChat},
		{"editing a deleted message finds it gone", editGone},
		{"an outage is transient", outage},
		{"a check tells a good token from a bad one", checkToken},
		{"an invitation carries the code", invitation},

		{"a private message arrives as typed", privateMessage},
		{"a reply knows its parent and the parent's buttons", replyToCard},
		{"a mention of the bot is noted and removed", mention},
		{"a file is named as media", media},
		{"forwarded and edited text is not typed", origins},
		{"a tap is answered to its sender alone", tap},
		{"a command arrives without the bot's name", command},
		{"an event that was not handled comes again", failedHandling},
		{"a redelivery keeps its id", redelivery},
		{"live follows the backlog", backlog},
		{"an outage at the start is ridden out", downAtStart},
		{"a bad token is reported", badToken},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(t, NewRig(t, subject))
		})
	}
}
