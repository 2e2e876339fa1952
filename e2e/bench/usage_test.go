//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/e2e/rig"
)

// residentMB is the memory that Linux counts as a process's, mapped files included.
func residentMB(b *testing.B, p *rig.Process) float64 {
	var size, resident int
	must(b, only(fmt.Sscan(string(rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.PID())))(b)), &size, &resident)))
	return float64(resident*os.Getpagesize()) / 1e6
}

// cpuMS is the processor time that a process has used.
func cpuMS(b *testing.B, p *rig.Process) (ms float64) {
	for _, thread := range rig.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.PID())))(b) {
		var ns float64
		must(b, only(fmt.Sscan(string(rig.Must(os.ReadFile(thread))(b)), &ns)))
		ms += ns / 1e6
	}
	return ms
}

// onRedis adds up what some work costs the gateway's Redis, if it has one.
type onRedis struct{ seconds, bytes float64 }

func (cost *onRedis) add(b *testing.B, g *rig.Gateway, work func()) {
	before := redisUse(b, g)
	work()
	after := redisUse(b, g)
	cost.seconds, cost.bytes = cost.seconds+after.seconds-before.seconds, cost.bytes+after.bytes-before.bytes
}

// report gives the cost of each of n things.
func (cost *onRedis) report(b *testing.B, n int, thing string) {
	if cost.seconds > 0 {
		b.ReportMetric(1e6*cost.seconds/float64(n), "redis-cpu-µs/"+thing)
		b.ReportMetric(cost.bytes/float64(n), "redis-bytes/"+thing)
	}
}

func redisUse(b *testing.B, g *rig.Gateway) onRedis {
	if g.Redis == nil {
		return onRedis{}
	}
	c := redis.NewClient(&redis.Options{Addr: g.Redis.Addr})
	defer c.Close()
	info := c.InfoMap(b.Context())
	figure := func(section, name string) float64 {
		return rig.Must(strconv.ParseFloat(info.Item(section, name), 64))(b)
	}
	return onRedis{figure("CPU", "used_cpu_sys") + figure("CPU", "used_cpu_user"), figure("Memory", "used_memory")}
}
