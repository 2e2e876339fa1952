//go:build chaos

package chaos

import (
	"fmt"

	"github.com/coordigent/coordigent/e2e/chaos/cluster"
)

// speedup multiplies the platforms' rate limits, in the stand-ins and in coord. At
// Slack's real 50 edits a minute, the full run would take most of a day.
const speedup = 100

var fasterPace = []cluster.Patch{
	scaled("adapters/slack/bot.go", "return 1100 * time.Millisecond", "/"),
	scaled("adapters/slack/catchup.go", "rate.Every(time.Minute/40", "/"),
	scaled("adapters/telegram/bot.go", "return 1050 * time.Millisecond", "/"),
	scaled("adapters/telegram/bot.go", "rate.NewLimiter(25", "*"),
}

func scaled(file, expression, operator string) cluster.Patch {
	return cluster.Patch{File: file, Old: expression, New: fmt.Sprint(expression, operator, speedup)}
}
