package claims

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/coordigent/coordigent/internal/fault"
)

const (
	maxPathBytes = 1000
	maxDepth     = 50
	maxStars     = 6 // matching slows with each
	everything   = "**"
	// Brackets are not among these, since many routers name files like [id].tsx.
	wildcards = "*?{"
)

// clean returns a path or a glob as it is stored, however a system spells it.
func clean(given string) (string, error) {
	cleaned := path.Clean(norm.NFC.String(strings.ReplaceAll(given, `\`, "/")))
	var problem string
	switch {
	case strings.TrimSpace(given) == "":
		problem = "is empty"
	case len(cleaned) > maxPathBytes || strings.Count(cleaned, "/") > maxDepth:
		problem = "is over 1000 bytes or 50 folders deep"
	case !utf8.ValidString(cleaned) || strings.ContainsFunc(cleaned, unicode.IsControl):
		problem = "holds a control character"
	case path.IsAbs(cleaned) || strings.HasPrefix(cleaned+"/", "../") || strings.Index(cleaned, ":/") == 1:
		problem = "is outside the repository"
	case cleaned == ".":
		return everything, nil
	default:
		return cleaned, nil
	}
	return "", invalid(given, problem)
}

// patterns reads the paths and globs that a caller has named.
func patterns(given []string) (list []Claim, err error) {
	for _, text := range given {
		cleaned, err := clean(text)
		if err != nil {
			return nil, err
		}
		switch c := claimOn(cleaned); {
		case c.Glob && !doublestar.ValidatePattern(c.glob()):
			return nil, invalid(text, "has a { that is not closed")
		case strings.Count(strings.ReplaceAll(cleaned, "**", "*"), "*")+strings.Count(cleaned, "{") > maxStars:
			return nil, invalid(text, "has over 6 wildcards")
		case !slices.Contains(list, c):
			list = append(list, c)
		}
	}
	return list, nil
}

func invalid(given, problem string) error {
	return fault.New(fault.Invalid, "invalid_path", "the path %.80q %s; name it from the top of the repository, like src/config.ts or src/**/*.ts", given, problem)
}

func claimOn(pattern string) Claim {
	return Claim{Path: pattern, Glob: strings.ContainsAny(pattern, wildcards)}
}

func (c Claim) glob() string { return strings.NewReplacer("[", `\[`, "]", `\]`).Replace(c.Path) }

// base is the path, or the folder in which a glob's first wildcard stands.
func (c Claim) base() string {
	if !c.Glob {
		return c.Path
	}
	literal := c.Path[:strings.IndexAny(c.Path, wildcards)]
	return literal[:max(0, strings.LastIndex(literal, "/"))]
}

// covers reports whether the claim names path, or a folder above it.
func (c Claim) covers(path string) bool {
	return strings.HasPrefix(path+"/", c.Path+"/") ||
		c.Glob && (doublestar.MatchUnvalidated(c.glob(), path) || doublestar.MatchUnvalidated(c.glob()+"/**", path))
}
