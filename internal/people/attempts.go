package people

import (
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

// allowance is how often one party may try something, in a window that opens with
// its first try. The count is in the store, and so holds for all gateways.
type allowance struct {
	table  store.Table[string, tries]
	most   int
	window time.Duration
	what   string
}

type tries struct {
	Count int       `json:"count"`
	Until time.Time `json:"until"`
}

var (
	wrongCodes = allowance{"wrong-codes", 5, 15 * time.Minute, "wrong codes from one sender"}
	// Behind a proxy, a whole team has one address.
	loginStarts = allowance{"login-starts", 60, 5 * time.Minute, "logins from one address"}
)

func (a allowance) check(tx *store.Tx, who string) error {
	so, _ := a.table.Get(tx, who)
	if so.Count < a.most || !tx.Now().Before(so.Until) {
		return nil
	}
	wait := so.Until.Sub(tx.Now()).Truncate(time.Second) + time.Second
	err := fault.New(fault.RateLimited, "too_many_attempts", "the limit is %d %s in %.0f minutes; try again in %s", a.most, a.what, a.window.Minutes(), wait)
	err.RetryAfter = wait
	return err
}

func (a allowance) count(tx *store.Tx, who string) {
	so, _ := a.table.Get(tx, who)
	if !tx.Now().Before(so.Until) {
		so = tries{Until: tx.Now().Add(a.window)}
		timers.Forget(tx, a.table.Key(who), a.window)
	}
	so.Count++
	a.table.Put(tx, who, so)
}

// wrongCode counts a try, and has that committed despite the error.
func wrongCode(tx *store.Tx, sender, command string) error {
	wrongCodes.count(tx, sender)
	tx.KeepOnError()
	return staleCode(command)
}

func staleCode(command string) error {
	return fault.New(fault.NotFound, "invalid_code", "that code is wrong, used or expired; run `%s` for a new one", command)
}
