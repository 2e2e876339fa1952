package policy

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coordigent/coordigent/internal/policy/shellscan"
)

// anchor is the folder that a path pattern starts from.
type anchor int

const (
	inRepo anchor = iota
	inUserHome
	inCoordHome
	absolute
	anywhere // the pattern starts with **/
)

// pathPattern is a `path:` value. It covers what it names and all beneath.
type pathPattern struct {
	source   string
	anchor   anchor
	glob     string // from the anchor; empty for the anchor itself
	excludes bool
}

func parsePath(text string) (pathPattern, error) {
	p := pathPattern{source: text}
	text, p.excludes = strings.CutPrefix(filepath.ToSlash(text), "!")
	first, rest, _ := strings.Cut(text, "/")
	switch {
	case first == "~", first == "$HOME", first == "${HOME}":
		p.anchor, text = inUserHome, rest
	case first == "$COORD_HOME", first == "${COORD_HOME}":
		p.anchor, text = inCoordHome, rest
	case strings.HasPrefix(first, "$"), strings.HasPrefix(first, "~"):
		return p, errors.New("a path may start with ~ or $COORD_HOME, and no other variable; write it out")
	case first == "**" && rest != "":
		p.anchor = anywhere
	case first == "" || filepath.IsAbs(text):
		p.anchor = absolute
	}
	if p.glob = path.Clean(text); p.glob == "." {
		p.glob = ""
	}
	if text == "" && p.anchor == absolute || !doublestar.ValidatePattern(p.glob) {
		return p, errors.New("the path is not a valid glob; close each [ and {")
	}
	if runtime.GOOS != "windows" && strings.Contains(strings.ReplaceAll(p.glob, `\[`, ""), `\`) && !strings.Contains(p.glob, "/") {
		return p, errors.New(`the path has a \; divide folders with /`)
	}
	return p, nil
}

// target is a file that a call touches.
type target struct {
	shellscan.File

	real    string // with its links resolved
	unknown bool   // it could be anywhere
}

// places resolves the folders of files and patterns, each once for a call.
type places struct {
	coordHome, userHome string
	resolved            map[string]string
	elsewhere           bool // the files are another machine's, so no link is followed
}

func (pl *places) resolve(name string) string {
	if pl.elsewhere {
		return filepath.Clean(name)
	}
	if pl.resolved[name] == "" {
		pl.resolved[name] = resolve(name)
	}
	return pl.resolved[name]
}

func (pl *places) target(f shellscan.File) target {
	t := target{File: f, unknown: strings.HasPrefix(f.Path, shellscan.Unknown)}
	t.Path = filepath.Clean(f.Path)
	if t.real = t.Path; t.unknown || pl.elsewhere {
		return t
	}
	dir, name := filepath.Split(f.Path)
	t.real = filepath.Join(pl.resolve(dir), name)
	if !f.Removes { // a link is removed, not followed
		if _, err := os.Readlink(t.real); err == nil {
			t.real = pl.resolve(t.real)
		}
	}
	return t
}

// match applies patterns in turn, so that the last which matches decides. With
// strict, only the file's real path counts, and not the name it was given by.
func (pl *places) match(patterns []pathPattern, root string, t target, strict bool) (result truth, source string) {
	for _, p := range patterns {
		switch {
		case t.unknown && p.anchor != anywhere:
			if result == no && !p.excludes {
				result, source = maybe, p.source
			}
		case p.excludes:
			if pl.covers(p, root, t.real, false) {
				result = no
			}
		case pl.covers(p, root, t.real, (t.Removes || t.Bars) && !strict), !strict && t.Path != t.real && pl.covers(p, root, t.Path, t.Bars):
			result, source = yes, p.source
		}
	}
	return result, source
}

// covers reports whether p matches file. With holders, so does a folder that p
// names on its way: to remove .claude is to remove .claude/settings.json.
func (pl *places) covers(p pathPattern, root, file string, holders bool) bool {
	for glob := p.glob; ; {
		if pl.matchGlob(p.anchor, root, glob, file, glob == p.glob) {
			return true
		}
		glob = path.Dir(glob)
		if !holders || glob == "." || glob == path.Dir(glob) || strings.HasSuffix(glob, "*") {
			return false
		}
	}
}

func (pl *places) matchGlob(from anchor, root, glob, file string, beneath bool) bool {
	if from != anywhere {
		base := [...]string{inRepo: root, inUserHome: pl.userHome, inCoordHome: pl.coordHome, absolute: ""}[from]
		fixed := glob
		if glob = ""; strings.ContainsAny(fixed, `*?[{\`) {
			fixed, glob = doublestar.SplitPattern(fixed)
		}
		written := filepath.Join(base, fixed)
		rest, ok := under(pl.resolve(written), file)
		if !ok {
			rest, ok = under(written, file)
		}
		switch {
		case !ok:
			return false
		case rest == "": // "**" is what a repository holds, but "build/**" is build too
			return glob == "" || glob == "**" && (from != inRepo || fixed != ".")
		case glob == "":
			return beneath
		}
		file = rest
	}
	glob, file = fold(glob), fold(strings.TrimPrefix(filepath.ToSlash(file), "/"))
	return doublestar.MatchUnvalidated(glob, file) || beneath && doublestar.MatchUnvalidated(glob+"/**", file)
}

// under returns the path of file from dir, if it is dir or lies beneath it.
func under(dir, file string) (string, bool) {
	const separator = string(filepath.Separator)
	rest, ok := strings.CutPrefix(fold(file)+separator, strings.TrimSuffix(fold(dir), separator)+separator)
	return strings.TrimSuffix(rest, separator), ok
}

// fold spells alike the names that the system's usual file system takes as one.
func fold(name string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(name)
	}
	return name
}

// within returns the path of name as seen from dir. Unlike filepath.Join it
// leaves "link/.." to be resolved.
func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + string(filepath.Separator) + name
}

// resolve follows the links in an absolute path. Unlike filepath.EvalSymlinks it
// goes on where a file is yet to be made, even behind a link.
func resolve(name string) string {
	const separator, maxLinks, maxLength = string(filepath.Separator), 40, 4096
	if len(name) > maxLength {
		return filepath.Clean(name)
	}
	volume := filepath.VolumeName(name)
	done, rest := volume+separator, filepath.FromSlash(name[len(volume):])
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, separator)
		next := filepath.Join(done, part)
		link, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			done = next
			continue
		}
		links++
		if filepath.IsAbs(link) {
			volume = filepath.VolumeName(link)
			done, link = volume+separator, link[len(volume):]
		}
		rest = link + separator + rest
	}
	return done
}
