package residence_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/residence"
)

func TestACodingClientsCommandMustTakeTheFlagsThatGateIt(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]bool{
		"":                              true,
		"'/opt/my claude' --model opus": true,
		"TZ=UTC ~/bin/claude 2>>log":    true,
		"claude # the new one":          false,
		"claude | tee log":              false,
		"claude; echo":                  false,
		"claude &":                      false,
		"claude\n":                      false,
		"claude --bare":                 false,
		"claude 'unclosed":              false,
		"TZ=UTC":                        false,
	} {
		if err := (residence.Registration{Client: "claude", Run: line}).Check(); (err == nil) != want {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestABorrowedSessionNeverReplacesARegistration(t *testing.T) {
	t.Parallel()
	folder, err := residence.Of(home.Dir(t.TempDir()), uuid.NewString())
	if err != nil {
		t.Fatal(err)
	}
	own := residence.Registration{Client: residence.Command, Run: "./agent.sh"}
	if err := folder.Register(own); err != nil {
		t.Fatal(err)
	}
	err = folder.Borrow("claude", t.TempDir(), "session")
	if now, _, _ := folder.Registration(); err == nil || now != own {
		t.Errorf("it gave %v, and left %+v", err, now)
	}
}
