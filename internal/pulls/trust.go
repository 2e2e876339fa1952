package pulls

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/lazyre"
)

// Commenters says whose comments are passed on: logins and these two words, in
// lower case. A bot is admitted only by its login.
type Commenters []string

const (
	collaborators = "collaborators"
	anyone        = "anyone"
)

var (
	login      = lazyre.New(`^\w[\w-]*(\[bot\])?$`)
	scopeEntry = lazyre.New(`^([\w*-]+/[\w.*-]+)(?:=([^+=]+(?:\+[^+=]+)*))?$`)
)

// ParseCommenters reads the entries of a list, which are in lower case.
func ParseCommenters(entries []string) (Commenters, error) {
	var list Commenters
	for _, entry := range entries {
		if entry = strings.TrimPrefix(entry, "@"); !login().MatchString(entry) {
			return nil, fmt.Errorf("%.60q is not %s, %s or a login, such as ann or reviewer[bot]", entry, collaborators, anyone)
		}
		list = append(list, entry)
	}
	return list, nil
}

func (list Commenters) admit(c github.Comment) bool {
	author := strings.ToLower(c.Author)
	named := author != collaborators && author != anyone && slices.Contains(list, author) // somebody may have such a login
	return named || !c.Bot && (slices.Contains(list, anyone) || c.Collaborator && slices.Contains(list, collaborators))
}

// Scope bounds which repositories are heard of, and by whose agents. The empty
// Scope is no bound.
type Scope []grant

type grant struct {
	pattern string   // owner/name, with any *
	people  []string // none is everybody
}

// ParseScope reads entries such as acme/* and acme/shop=alice+bob, which are in
// lower case.
func ParseScope(entries []string) (Scope, error) {
	var scope Scope
	for _, entry := range entries {
		parts := scopeEntry().FindStringSubmatch(entry)
		if parts == nil {
			return nil, fmt.Errorf("%.60q is not a repository, such as acme/shop, acme/* or acme/shop=alice+bob", entry)
		}
		scope = append(scope, grant{parts[1], strings.FieldsFunc(parts[2], func(r rune) bool { return r == '+' })})
	}
	return scope, nil
}

func (s Scope) allows(person string, repo github.Repo) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(g grant) bool {
		matches, _ := path.Match(g.pattern, repo.FullName()) // ParseScope admits no bad pattern
		return matches && (len(g.people) == 0 || slices.Contains(g.people, strings.ToLower(person)))
	})
}
