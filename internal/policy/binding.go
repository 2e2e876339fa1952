package policy

import (
	"path/filepath"
	"reflect"
	"slices"
)

// Binding is a gateway's policy, as the gateway applies it to calls that other
// machines would make. It looks at no file of theirs, or of its own.
type Binding struct {
	Source

	// Err says what is wrong with the file. Every call is then denied.
	Err   error
	InUse InUse
	rules []rule
}

// Bind reads a gateway's policy. That of the zero Source holds no call.
func Bind(s Source) *Binding {
	b := &Binding{Source: s}
	if s == (Source{}) {
		return b
	}
	f, err := s.parse("")
	stock := &file{}
	if b.rules, b.InUse, b.Err = f.rules, f.inUse, err; err == nil {
		b.Err = stock.parse(starter)
	}
	for i, r := range b.rules {
		b.rules[i].stock = slices.ContainsFunc(stock.rules, func(other rule) bool {
			other.line = r.line
			return reflect.DeepEqual(r, other)
		})
	}
	return b
}

// Judge judges a call. Relative paths start from project if the call is made
// inside that, and otherwise from where it is made. A rule that is just as the
// starter has it is passed over if its action is among spared.
func (b *Binding) Judge(project string, call Call, spared ...Action) Verdict {
	switch {
	case b.Err != nil:
		return refuse(b.Err)
	case len(b.rules) == 0:
		return Verdict{Action: None}
	}
	const top = string(filepath.Separator)
	dir, root := filepath.Join(top, call.Dir), filepath.Join(top, project)
	if _, inside := under(root, dir); !inside || project == "" {
		root = dir
	}
	j := judging{call: call, spared: spared, places: places{coordHome: top + "COORD_HOME", userHome: top + "HOME", elsewhere: true}}
	return j.run([]*file{{name: gatewayFile, root: root, rules: b.rules}}, nil, dir)
}

// Requirements lists what each of the rules asks for.
func (b *Binding) Requirements() (list []Requirement) {
	for _, r := range b.rules {
		if r.action == Ask {
			list = append(list, r.needs)
		}
	}
	return list
}
