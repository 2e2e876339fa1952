package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// examples is how many cases of a breach a report describes.
const examples = 3

// Report gives the figures of a run, and the first cases of each breach.
func Report(h *History, f Findings) string {
	var s strings.Builder
	section := func(title string, counts map[string]int) {
		total := 0
		for _, n := range counts {
			total += n
		}
		fmt.Fprintf(&s, "%7d %s\n", total, title)
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(&s, "%15d %s\n", counts[name], name)
		}
	}
	outcomes, ops, messages, faults, cards := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	tapped, joint := 0, 0
	for _, r := range h.Requests {
		outcomes[strings.TrimSpace(r.Final.Status+" "+r.Final.Via)]++
		for _, op := range r.Ops {
			if op.Kind == Decide && !slices.Contains(r.Approvers, op.Want.By) {
				op.Kind = "decide, with no right to"
			}
			ops[string(op.Kind)]++
		}
		if r.Joint {
			joint++
		}
		tapped += countCards(r, cards)
	}
	for _, stream := range h.Streams {
		way, _, _ := strings.Cut(stream.Name, "-")
		messages[way] += len(stream.Sent)
	}
	for _, fault := range h.Faults {
		faults[fault.Kind]++
	}
	fmt.Fprintf(&s, "Seed %d\n", h.Seed)
	section("requests", outcomes)
	fmt.Fprintf(&s, "%7d of them needed two people\n", joint)
	section("operations on them", ops)
	section("messages", messages)
	section("faults", faults)
	fmt.Fprintf(&s, "%7d chat events sent twice\n", h.Repeats)
	section("cards", cards)
	fmt.Fprintf(&s, "%7d duplicates stayed pending until they were tapped\n", tapped)
	s.WriteString("\n")
	for _, breach := range Breaches {
		fmt.Fprintf(&s, "%7d %s\n", len(f[breach]), breach)
		for _, example := range f[breach][:min(len(f[breach]), examples)] {
			fmt.Fprintf(&s, "          %.1500s\n", example)
		}
	}
	return s.String()
}

func countCards(r *Request, counts map[string]int) (tapped int) {
	posted := map[string]bool{}
	for _, c := range r.Cards {
		platform, _, _ := strings.Cut(c.Chat, ":")
		if posted[c.Chat] {
			counts["duplicates on "+platform]++
		} else {
			counts["first copies on "+platform]++
		}
		posted[c.Chat] = true
		if c.Tapped.Ended() {
			tapped++
		}
	}
	return tapped
}
