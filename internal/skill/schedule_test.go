package skill_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/skill"
)

func schedule(t *testing.T, cron, zone string) skill.Schedule {
	t.Helper()
	s, err := skill.Skill{Cron: cron, Timezone: zone}.Schedule()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFirings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, cron, zone string
		times            []string // the start, then each firing
	}{
		{"2:30 is skipped", "30 2 * * *", "Europe/Berlin", []string{"2027-03-27T12:00:00+01:00", "2027-03-28T03:00:00+02:00", "2027-03-29T02:30:00+02:00"}},
		{"2:30 is repeated", "30 2 * * *", "Europe/Berlin", []string{"2027-10-30T12:00:00+02:00", "2027-10-31T02:30:00+02:00", "2027-11-01T02:30:00+01:00"}},
		{"asked within the repeat", "30 2 * * *", "Europe/Berlin", []string{"2027-10-31T02:10:00+01:00", "2027-11-01T02:30:00+01:00"}},
		{"New York in spring", "30 2 * * *", "America/New_York", []string{"2027-03-13T12:00:00-05:00", "2027-03-14T03:00:00-04:00", "2027-03-15T02:30:00-04:00"}},
		{"New York in autumn", "30 2 * * *", "America/New_York", []string{"2027-11-06T12:00:00-04:00", "2027-11-07T02:30:00-05:00", "2027-11-08T02:30:00-05:00"}},
		{"hourly keeps its pace", "30 * * * *", "Europe/Berlin", []string{"2027-10-31T02:00:00+02:00", "2027-10-31T02:30:00+02:00", "2027-10-31T02:30:00+01:00"}},
		{"over a leap year's end", "0 9 2 1 *", "Europe/Berlin", []string{"2040-12-30T12:00:00Z", "2041-01-02T09:00:00+01:00"}},
		{"day or weekday", "0 0 13 * FRI", "", []string{"2027-01-07T00:00:00Z", "2027-01-08T00:00:00Z", "2027-01-13T00:00:00Z"}},
		{"last of the month", "0 0 L * *", "utc", []string{"2028-02-01T00:00:00Z", "2028-02-29T00:00:00Z"}},
		{"leap day", "0 0 29 2 *", "Asia/Tokyo", []string{"2097-01-01T00:00:00Z", "2104-02-29T00:00:00+09:00"}},
		{"seconds", "*/20 * * * * *", "", []string{"2027-01-01T00:00:00.5Z", "2027-01-01T00:00:20Z", "2027-01-01T00:00:40Z"}},
		{"a word", "@daily", "Asia/Kolkata", []string{"2027-01-01T00:00:00Z", "2027-01-02T00:00:00+05:30"}},
		{"an interval", "@every 15m", "", []string{"2027-01-01T00:07:00Z", "2027-01-01T00:15:00Z", "2027-01-01T00:30:00Z"}},
		{"on demand", "", "", []string{"2027-01-01T00:00:00Z", "0001-01-01T00:00:00Z"}},
	} {
		var at time.Time
		for i, text := range c.times {
			want, err := time.Parse(time.RFC3339, text)
			if err != nil {
				t.Fatal(err)
			}
			if got := schedule(t, c.cron, c.zone).Next(at); i > 0 && !got.Equal(want) {
				t.Errorf("%s: after %s comes %s, want %s", c.name, at, got, want)
			}
			at = want
		}
	}
}

// watchClock is the rule told another way: look at the wall each minute, and
// fire if it has passed a wanted time that it had never reached before.
func watchClock(zone *time.Location, from, to time.Time, hourly bool, wanted func(wall time.Time) bool) (firings []time.Time) {
	wall := func(at time.Time) time.Time {
		l := at.In(zone)
		return time.Date(l.Year(), l.Month(), l.Day(), l.Hour(), l.Minute(), 0, 0, time.UTC)
	}
	reached := wall(from)
	for at := from.Add(time.Minute); at.Before(to); at = at.Add(time.Minute) {
		due := hourly && wanted(wall(at))
		for !hourly && reached.Before(wall(at)) {
			reached = reached.Add(time.Minute)
			due = due || wanted(reached)
		}
		if due {
			firings = append(firings, at)
		}
	}
	return firings
}

func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(2, 30))
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Pacific/Chatham", "Antarctica/Troll", "Africa/Cairo"}
	for range 200 {
		zone, err := time.LoadLocation(zones[random.IntN(len(zones))])
		if err != nil {
			t.Fatal(err)
		}
		_, change := time.Date(2024+random.IntN(20), time.Month(1+random.IntN(9)), 1, 0, 0, 0, 0, zone).ZoneBounds()
		from, to := change.Add(-30*time.Hour).Truncate(time.Minute).UTC(), change.Add(30*time.Hour)

		minute, step, hour, other, hourly := random.IntN(14), 15*(1+random.IntN(3)), (23+random.IntN(5))%24, random.IntN(24), random.IntN(4) == 0
		hours, lastDay := fmt.Sprintf("%d,%d", hour, other), time.Weekday(random.IntN(7))
		if hourly {
			hours = "*"
		}
		cron := fmt.Sprintf("%d-59/%d %s * * 0-%d", minute, step, hours, lastDay)
		want := watchClock(zone, from, to, hourly, func(wall time.Time) bool {
			return wall.Minute()%step == minute && (hourly || wall.Hour() == hour || wall.Hour() == other) && wall.Weekday() <= lastDay
		})

		var got []time.Time
		s := schedule(t, cron, zone.String())
		for at := s.Next(from); at.Before(to); at = s.Next(at) {
			got = append(got, at)
		}
		if !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("%q in %s around %s:\n got %v\nwant %v", cron, zone, change, got, want)
		}
		// A gateway that starts at any moment finds the same firings.
		start := change.Add(time.Duration(random.Int64N(int64(6*time.Hour))) - 3*time.Hour)
		if i := slices.IndexFunc(want, start.Before); i >= 0 && !s.Next(start).Equal(want[i]) {
			t.Fatalf("%q in %s: after %s comes %s, want %s", cron, zone, start, s.Next(start), want[i])
		}
	}
}
