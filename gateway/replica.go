package gateway

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway/internal/api"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/store"
)

// ownSettings may differ between the gateways on one store. The rest should not.
var ownSettings = []string{"COORD_HOME", "COORD_LISTEN", "COORD_REDIS_URL", "COORD_LOG_LEVEL", "COORD_MAX_RUNS", "COORD_RUN_TIMEOUT"}

const fixDifferences = "Give every replica the same settings. A generated admin token works on one replica only, so set COORD_ADMIN_TOKEN"

// replica is this gateway as one of those on a store.
type replica struct{ lease.Holder }

func newReplica(settings Settings, address net.Addr, adminToken string) replica {
	settings.AdminToken = adminToken
	host, _ := os.Hostname() // the address alone will do
	r := replica{lease.Holder{Name: host + "/" + address.String(), Settings: map[string]string{}}}
	for field, value := range reflect.ValueOf(settings).Fields() {
		if name := settingName(field); name != "" && !slices.Contains(ownSettings, name) {
			// Enough to show a slip, and too little to find a secret by.
			r.Settings[name] = fmt.Sprintf("%.2x", sha256.Sum256(fmt.Append(nil, name, value.Interface())))
		}
	}
	return r
}

// differences names the settings that the leader has otherwise, or is "". One
// that only a newer release knows is no difference.
func (r replica) differences(leader lease.Holder) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Settings)), func(name string) bool {
		return leader.Settings[name] == "" || leader.Settings[name] == r.Settings[name]
	})
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("This replica and the one that leads, %s, differ in %s", leader.Name, strings.Join(names, ", "))
}

func readLeader(ctx context.Context, st *store.Store) (lease.Holder, error) {
	return store.Read(ctx, st, func(tx *store.Tx) (lease.Holder, error) { return lease.Current(tx), nil })
}

// check reports on the store, and on the gateways that share it.
func (r replica) check(st storage) api.CheckFunc {
	if !st.shared() {
		return st.check
	}
	return func(ctx context.Context) []client.Check {
		checks := st.check(ctx)
		leader, err := readLeader(ctx, st.Store)
		switch {
		case err != nil:
			return append(checks, client.Check{Level: "problem", Text: err.Error()})
		case leader.Name == "":
			return append(checks, client.Check{Level: "warning", Text: "No gateway leads, so nothing is posted to chat", Fix: "Run `coord doctor` again in a moment"})
		}
		checks = append(checks, client.Check{Level: "ok", Text: fmt.Sprintf("This gateway is %s, and %s leads", r.Name, leader.Name)})
		if text := r.differences(leader); text != "" {
			checks = append(checks, client.Check{Level: "warning", Text: text, Fix: fixDifferences})
		}
		return checks
	}
}

// logDifferences warns of each leader whose settings differ, until ctx ends.
func (r replica) logDifferences(ctx context.Context, st *store.Store, log *slog.Logger) {
	watcher := st.Watch(lease.Key())
	defer watcher.Stop()
	for last := ""; ctx.Err() == nil; {
		leader, _ := readLeader(ctx, st) // the next renewal brings another look
		if text := r.differences(leader); text != "" && text != last {
			last = text
			log.Warn(text, "fix", fixDifferences)
		}
		select {
		case <-ctx.Done():
		case <-watcher.C:
		}
	}
}
