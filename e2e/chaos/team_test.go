//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/slacksim"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
)

const teamSize = 40

// platform is a stand-in, and the members who are on it.
type platform struct {
	standin.Server

	members []*person
	acting  sync.Mutex // keeps an event and its repeat together
}

type person struct {
	name, token string
	accounts    []account
}

// account is a user of a platform, and so also their private chat with the bot.
type account struct {
	on *platform
	id string
}

func (a account) String() string { return a.on.Platform() + ":" + a.id }

// team is the people of a run. The stranger is not paired.
type team struct {
	slack, telegram *platform
	owner, stranger *person
	members         []*person
}

func newTeam(t *testing.T) *team {
	slack := &platform{Server: rig.Must(slacksim.New(slacksim.Options{Speedup: speedup}))(t)}
	telegram := &platform{Server: rig.Must(telegramsim.New(telegramsim.Options{Speedup: speedup}))(t)}
	t.Cleanup(slack.Close)
	t.Cleanup(telegram.Close)
	team := &team{slack: slack, telegram: telegram, owner: newPerson("admin", slack), stranger: newPerson("stranger", slack, telegram)}
	for i := range teamSize {
		on := []*platform{slack, telegram}
		if i%2 == 1 {
			on = []*platform{telegram, slack}
		}
		if i >= teamSize/10 { // the rest have only one
			on = on[:1]
		}
		member := newPerson(fmt.Sprint("person", i), on...)
		team.members, on[0].members = append(team.members, member), append(on[0].members, member)
	}
	return team
}

func newPerson(name string, on ...*platform) *person {
	p := &person{name: name}
	for _, platform := range on {
		p.accounts = append(p.accounts, account{platform, platform.NewUser(name)})
	}
	return p
}

func (t *team) platforms() []*platform { return []*platform{t.slack, t.telegram} }

// settings has the gateways poll Telegram, and reach Slack by Socket Mode.
func (t *team) settings() map[string]string {
	var people []string
	for _, p := range append([]*person{t.owner}, t.members...) {
		people = append(people, p.name+"="+strings.Join(p.chats(), "+"))
	}
	settings := map[string]string{"COORD_PEOPLE": strings.Join(people, ",")}
	for _, p := range t.platforms() {
		maps.Copy(settings, p.Settings(""))
	}
	return settings
}

func (p *person) chats() (chats []string) {
	for _, a := range p.accounts {
		chats = append(chats, a.String())
	}
	return chats
}
