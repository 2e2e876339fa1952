package timers

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

var errDuration = errors.New("write a length of time such as 90s, 15m, 24h or 7d")

// ParseDuration reads a length of time that is not negative: what
// [time.ParseDuration] reads, in any case, or a whole number of days.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(count, 10, 16)
		if err != nil {
			return 0, errDuration
		}
		return time.Duration(days) * 24 * time.Hour, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errDuration
	}
	return d, nil
}

// Format writes a duration without its empty units: "24h", and not "24h0m0s".
func Format(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
