package skill

import (
	"strings"
	"time"
	_ "time/tzdata" // a small container has no zone files

	cron "github.com/netresearch/go-cron"
)

const (
	minInterval = time.Second
	everyHour   = 1<<24 - 1
	// searchYears reaches the next fifth Monday of a February, the rarest date
	// that can be written.
	searchYears = 40
)

// Schedule says when a task fires. The zero Schedule never does.
//
// A schedule that names its hours follows the clock on the wall: a time that the
// clocks skip fires as they jump, and one that they repeat fires the first time.
// One that fires in every hour keeps its pace through both.
type Schedule struct {
	every time.Duration
	wall  *cron.SpecSchedule // in UTC, which stands for a clock that never changes
	zone  *time.Location
}

// Schedule returns the skill's schedule. It does not fail for one that was parsed.
func (s Skill) Schedule() (Schedule, error) {
	name := s.Zone()
	if strings.EqualFold(name, "UTC") {
		name = "UTC"
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" || name == "localtime" { // those differ between gateways
		return Schedule{}, wrong(keyTimezone, "%.64q is not a time zone; write one such as Europe/Berlin or America/New_York, with its capitals", name)
	}
	text := strings.ToLower(s.Cron)
	if text == "" {
		return Schedule{}, nil
	}
	if length, ok := strings.CutPrefix(text, "@every"); ok {
		every, err := parseDuration(length)
		if err != nil || every < minInterval || every%time.Second != 0 {
			return Schedule{}, wrong(keyCron, "%.70q is not an interval; write whole seconds, %s at least, such as @every 15m", s.Cron, minInterval)
		}
		return Schedule{every: every}, nil
	}
	if strings.Contains(text, "tz=") {
		return Schedule{}, wrong(keyCron, "the cron holds a time zone; give that as the timezone")
	}
	const syntax = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.Extended | cron.DowOrDom
	parsed, err := cron.MustNewParser(syntax).WithMaxSearchYears(searchYears).Parse(text)
	if err != nil {
		return Schedule{}, wrong(keyCron, `the cron %.70q is wrong (%.150v); write minute, hour, day, month and weekday, such as "30 2 * * 1-5"`, s.Cron, err)
	}
	wall, ok := parsed.(*cron.SpecSchedule)
	if !ok || wall.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Schedule{}, wrong(keyCron, "the cron %.70q never fires; name a date that exists, or leave it out to run only on demand", s.Cron)
	}
	wall.Location = time.UTC
	return Schedule{wall: wall, zone: zone}, nil
}

// Next returns the first firing later than after, in UTC, or the zero time.
func (s Schedule) Next(after time.Time) time.Time {
	switch seconds := int64(s.every / time.Second); {
	case seconds > 0:
		// Counted from a fixed moment, so that no restart or edit shifts it.
		return time.Unix((after.Unix()/seconds+1)*seconds, 0).UTC()
	case s.wall == nil:
		return time.Time{}
	}
	namesHours := s.wall.Hour&everyHour != everyHour
	// Each turn looks at one stretch in which the zone's offset stays the same.
	for from := after.UTC().Truncate(time.Second).Add(time.Second); ; {
		offset := s.offset(from)
		start, end := from.In(s.zone).ZoneBounds()
		if !end.IsZero() && !end.After(from) {
			end = from.Add(time.Hour) // ZoneBounds ends a leap year a day early
		}
		earliest := from.Add(offset)
		if reached := start.UTC().Add(s.offset(start.Add(-time.Second))); namesHours && reached.After(earliest) {
			earliest = reached // the clocks went back, and have shown these times already
		}
		shown := s.wall.Next(earliest.Add(-time.Second))
		switch at := shown.Add(-offset); {
		case shown.IsZero():
			return shown
		case end.IsZero() || at.Before(end):
			return at
		case namesHours && shown.Before(end.Add(s.offset(end))):
			return end.UTC() // the clocks jump over it
		}
		from = end.UTC()
	}
}

func (s Schedule) offset(at time.Time) time.Duration {
	_, seconds := at.In(s.zone).Zone()
	return time.Duration(seconds) * time.Second
}
