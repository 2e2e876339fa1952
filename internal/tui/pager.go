package tui

import "fmt"

// pager is a window on more lines than fit.
type pager struct{ top, height, total int }

func (p *pager) scroll(key string) {
	switch key {
	case "up", "k":
		p.top--
	case "down", "j":
		p.top++
	case "pgup":
		p.top -= max(p.height-1, 1)
	case "pgdown", "space":
		p.top += max(p.height-1, 1)
	}
}

// show returns the lines in the window.
func (p *pager) show(lines []string, height int) []string {
	p.height, p.total = height, len(lines)
	p.top = max(min(p.top, p.total-height), 0)
	return lines[p.top:p.bottom()]
}

func (p *pager) bottom() int { return min(p.top+p.height, p.total) }

// position says what lies outside the window.
func (p *pager) position() string {
	switch below := p.total - p.bottom(); {
	case below > 0:
		return yellow.on(fmt.Sprintf("↓ %d more", below))
	case p.top > 0:
		return faint.on(fmt.Sprintf("↑ %d more", p.top))
	}
	return ""
}
