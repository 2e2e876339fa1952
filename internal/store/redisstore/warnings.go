package redisstore

import (
	"context"
	"fmt"
	"strconv"
)

// Warnings names the server's settings that can lose an acknowledged commit, and
// what keeps it from taking one, each with its fix. A setting that cannot be read gets a warning that says so.
func (b *Backend) Warnings(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	// Hosted servers often disable CONFIG, and INFO has all but appendfsync.
	// Whatever fails here shows below as a setting that could not be read.
	info := b.client.InfoMap(ctx)
	config := func(name string) string { return b.client.ConfigGet(ctx, name).Val()[name] }

	var warnings []string
	check := func(name, value, want, risk string) {
		if value == "" {
			value = config(name)
		}
		switch value {
		case want:
		case "":
			warnings = append(warnings, fmt.Sprintf("cannot read %s from %s; make sure that it is %q, or %s", name, b.name, want, risk))
		default:
			warnings = append(warnings, fmt.Sprintf("%s has %s %s, so %s; set \"%s %s\" in redis.conf", b.name, name, value, risk, name, want))
		}
	}
	appendOnly := map[string]string{"0": "no", "1": "yes"}[info.Item("Persistence", "aof_enabled")]
	check("appendonly", appendOnly, "yes", "a crash loses every decision since its last snapshot")
	check("appendfsync", "", "always", "a crash can lose the latest decisions")
	check("maxmemory-policy", info.Item("Memory", "maxmemory_policy"), "noeviction", "it may discard decisions when memory runs short")
	used, _ := strconv.ParseInt(info.Item("Memory", "used_memory"), 10, 64)
	if most, _ := strconv.ParseInt(info.Item("Memory", "maxmemory"), 10, 64); most > 0 && used >= most-most/10 {
		warnings = append(warnings, fmt.Sprintf("%s is full or nearly so (%d of %d bytes), and a full one takes no decision; %s", b.name, used, most, fixFull))
	}
	if warning := b.replicaWarning(ctx); warning != "" {
		warnings = append(warnings, warning)
	}
	return warnings
}
