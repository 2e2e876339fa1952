package gateway

import (
	"log/slog"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/store"
)

// logOutcomes logs each step of each request. Titles, commands and notes stay
// out of the log, since they can hold secrets.
func logOutcomes(requests *approvals.Service, log *slog.Logger) {
	requests.OnChange(func(tx *store.Tx, before, after approvals.Request) {
		say := func(what string, args ...any) {
			tx.OnCommit(func() { log.Info(what, append([]any{"request", after.ID, "agent", after.Agent.String()}, args...)...) })
		}
		switch {
		case before.Status == "":
			say("approval requested")
		case before.Status != after.Status:
			say("request "+string(after.Status), "by", after.Outcome.By.Name, "via", after.Outcome.Via)
		case !before.Grant.SpentAt.Equal(after.Grant.SpentAt):
			say("grant spent")
		case !before.Run.EndedAt.Equal(after.Run.EndedAt):
			say("command ended", "exit_code", after.Run.ExitCode)
		}
	})
}
