package repo

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRemote(t *testing.T) {
	t.Parallel()
	origin := func(address string) string { return "[remote \"origin\"]\n\turl = " + address + "\n" }
	both := origin("https://github.com/acme/shop") + "[remote \"mine\"]\n\turl = git@github.com:ann/shop.git\n"
	const upstream, fork = "github.com/acme/shop", "github.com/ann/shop"
	for config, want := range map[string]string{
		origin("git@GitHub.com:Acme/Shop.git"):                      upstream,
		origin("ssh://git@ssh.github.com:443/acme/shop.git"):        upstream,
		origin("https://ann:hunter2@github.com/acme/shop.git/"):     upstream,
		origin("https://ann:hun@ter2@github.com/acme/shop"):         upstream,
		origin("https://github.com/acme/shop?access_token=hunter2"): upstream,
		origin(`"https://github.com/acme/shop" ; moved`):            upstream,
		origin("https://ann:12/hunter2@github.com/acme/shop"):       "",
		origin("ann:hunter2@github.com:acme/shop"):                  "",
		origin("/srv/git/shop.git"):                                 "",
		origin(`C:\git\shop`):                                       "",
		origin("file:///srv/git/shop.git"):                          "",
		"[core]\n":                                                  "",

		"\ufeff[Remote \"origin\"]\r\n\r\n\tURL=https://github.com/acme/shop\r\n":     upstream,
		origin("https://github.com/acme/shop") + "pushurl = git@github.com:ann/shop":  fork,
		both + "[branch \"Fix/it\"]\nremote = mine\n":                                 fork,
		both + "[branch \"other\"]\nremote = mine\n":                                  upstream,
		both + "[branch \"Fix/it\"]\nremote = .\n":                                    upstream,
		both + "[branch \"Fix/it\"]\nremote = https://github.com/ann/shop.git\n":      fork,
		both + "[remote]\npushDefault = mine\n[branch \"Fix/it\"]\nremote = origin":   fork,
		both + "[remote]\npushDefault = origin\n[branch \"Fix/it\"]\npushRemote=mine": fork,
	} {
		git := filepath.Join(t.TempDir(), ".git")
		if err := os.Mkdir(git, 0o700); err != nil {
			t.Fatal(err)
		}
		for name, text := range map[string]string{"config": config, "HEAD": "ref: refs/heads/Fix/it\n"} {
			if err := os.WriteFile(filepath.Join(git, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := Remote(filepath.Dir(git)); got != want {
			t.Errorf("the remote is %q, want %q, with:\n%s", got, want, config)
		}
	}
}
