package e2e_test

import (
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/home"
)

func TestASlipOfTheKeyboardIsToldWhatWasMeant(t *testing.T) {
	t.Parallel()
	shell := rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t))
	for line, says := range map[string]string{
		"tasks list":                             "did you mean `coord task`?",
		"agent lst":                              "did you mean `coord agent list`?",
		"task delete tests":                      "did you mean `coord task remove`?",
		"pending":                                "did you mean `coord approval list`?",
		"demo pipline":                           "did you mean `coord demo pipeline`?",
		"files clam a.ts":                        "did you mean `coord files claim`?",
		"help agent craete":                      "did you mean `coord agent create`?",
		"gat --title T -- true":                  "did you mean `coord gate`?",
		"gate --titel T -- true":                 "did you mean --title?",
		"gate -title T -- true":                  "did you mean --title?",
		"gate --quorum two -- true":              "give a whole number",
		"gate --expires 5 -- true":               "with its unit",
		"files claim a.ts --for 1":               `--for is "1"`,
		"policy test git push -f":                "in quotes or after --",
		"msg api drop the -f flag":               "in quotes or after --",
		"hook cladue":                            "choose from claude",
		"gate --title Is true -- true":           `"true" stands before --`,
		"approval request --title Is true -- ls": `"true" stands before --`,
	} {
		shell.Fail(2, strings.Fields(line), says)
	}
	holdsAll(t, shell.Run("help", "agent", "create"), "coord agent create NAME")
	relayEqual(t, "--version", shell.Run("--version"), shell.Run("version"))
	shell.Fail(1, []string{"restore", "missing"}, "`coord backup` wrote")
	shell.Fail(1, []string{"audit", "verify", "missing"}, "`coord audit --json` wrote")
	shell.Fail(1, []string{"agent", "create", "api", "--dir=~/api"}, "write $HOME")
	shell.Fail(69, []string{"login"}, "coord login URL")
}

func TestAPortAloneIsNoAddressToCall(t *testing.T) {
	t.Parallel()
	addr := rig.FreeAddr(t)
	// With COORD_URL, a failure of this test still calls no stranger's port.
	rig.NewShell(t).With("COORD_URL", "http://"+addr, "COORD_LISTEN", "4242").Fail(1, []string{"sessions"}, "COORD_LISTEN must be a host and a port")
}

func TestDoctorFindsAMisnamedConfigAndABrokenPolicyWithNoGateway(t *testing.T) {
	t.Parallel()
	shell := rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t))
	dir := home.Dir(shell.Env["COORD_HOME"])
	setupWrite(t, dir, "config.env.txt", "COORD_ORG=acme\r\n")
	setupWrite(t, dir, "policy.yaml", "rules:\n\t- command: ls\n")
	holdsAll(t, shell.Start("doctor").Expect(69).Stdout.String(), "config.env.txt is not read", "policy.yaml, line 2")
}

func TestInitSaysWhenItIsRunOutsideARepository(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	const warning = "is not in a git repository"
	holdsNone(t, d.Run("init", "claude", "--dry-run"), warning)
	d.Dir = t.TempDir()
	holdsAll(t, d.Run("init", "claude", "--dry-run"), warning)
}
