package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/user"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// admitPeople makes the stored people agree with the settings, unless that would
// leave a default approver unknown.
func admitPeople(ctx context.Context, st *store.Store, team *people.Team, roster []people.Listed, requests *approvals.Service, log *slog.Logger) error {
	return st.Update(ctx, func(tx *store.Tx) error {
		team.Sync(tx, roster, defaultAdminName())
		for _, listed := range roster {
			if people.Barred(tx, listed.Name) {
				tx.OnCommit(func() {
					log.Warn("COORD_PEOPLE lists someone who was removed, and stays so; take them out, or run `coord people add`", "person", listed.Name)
				})
			}
		}
		if name, ok := requests.UnknownDefaultApprover(tx); ok && !people.Barred(tx, name) {
			return fmt.Errorf("COORD_APPROVERS names %.64q, whom the gateway does not know; add them to COORD_PEOPLE, or take them out", name)
		}
		return nil
	})
}

// defaultAdminName is what to call the admin while the settings name nobody.
func defaultAdminName() string {
	if account, err := user.Current(); err == nil {
		if name, err := people.CheckName(account.Username); err == nil && name != "root" {
			return name
		}
	}
	return "admin"
}

// announce leaves the admin's token and the gateway's address in the home
// folder, so that commands on this machine need no login. It returns the token.
func announce(dir home.Dir, configured, url string, log *slog.Logger) (string, error) {
	stored, err := dir.Read(home.TokenFile)
	token := cmp.Or(configured, stored, people.NewSecret())
	if err == nil && token != stored {
		err = dir.Write(home.TokenFile, token+"\n")
	}
	if err != nil && configured == "" {
		return "", fmt.Errorf("%w; make COORD_HOME writable, or set COORD_ADMIN_TOKEN", err)
	}
	if err := errors.Join(err, dir.Write(home.URLFile, url+"\n")); err != nil {
		log.Warn("commands on this machine will need COORD_URL and COORD_TOKEN", "error", err)
	}
	return token, nil
}
