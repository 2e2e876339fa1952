package e2e_test

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	bolt "go.etcd.io/bbolt"

	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func settingsShell(t *testing.T) (rig.Shell, home.Dir) {
	shell := rig.NewShell(t).With("COORD_LISTEN", "127.0.0.1:0")
	return shell, home.Dir(shell.Env["COORD_HOME"])
}

func TestSettingsMistakesAreReportedTogetherBeforeAnythingStarts(t *testing.T) {
	t.Parallel()
	shell, dir := settingsShell(t)
	setupWrite(t, dir, home.ConfigFile, "COORD_MAX_HOPS=many\nCOORD_SLACK_BOT_TOKEN secret-one\nCOORD_TELEGRAM_TOKN=secret-two\n")
	p := shell.With(
		"COORD_MESSAGE_RATE", "fast", "COORD_DECIDE_FROM", "phone", "COORD_PEOPLE", "alice=telegram:@alice",
		"COORD_TELEGRAM_TOKEN", "secret-three", "COORD_REDIS_URL", "redis://:secret-four%@localhost",
	).Start("serve").Expect(1,
		"COORD_MAX_HOPS (in "+dir.Path(home.ConfigFile)+", line 1)", "line 2: write it as NAME=value", "did you mean COORD_TELEGRAM_TOKEN?",
		"COORD_MESSAGE_RATE", "COORD_DECIDE_FROM", "COORD_PEOPLE", "is not a bot token", "COORD_REDIS_URL")
	setupNoSecrets(t, p.Stderr.String(), "secret-")
	if files := rig.Must(os.ReadDir(string(dir)))(t); len(files) != 1 {
		t.Errorf("the home folder holds %v", files)
	}
}

func TestSettingsComeFromTheEnvironmentThenOneFileAndNeverFromDotEnv(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		env, args []string
		want      string
	}{
		"config.env":      {nil, nil, "config"},
		"--env-file":      {nil, []string{"--env-file", "other.env"}, "file"},
		"the environment": {[]string{"COORD_PEOPLE", "environment="}, []string{"--env-file", "other.env"}, "environment"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell, dir := settingsShell(t)
			setupWrite(t, dir, home.ConfigFile, "COORD_PEOPLE=config=")
			shell.Write("other.env", "COORD_PEOPLE=file=")
			for _, planted := range []string{".env", home.ConfigFile} {
				shell.Write(planted, "COORD_PEOPLE=planted=\nCOORD_MAX_HOPS=many\nCOORD_URL=http://"+rig.FreeAddr(t))
			}
			shell.With(c.env...).Start(append([]string{"serve"}, c.args...)...).Says(`"msg":"listening"`)
			if got := rig.JSON[struct{ Person string }](shell, "token").Person; got != c.want {
				t.Errorf("the admin is %q, want %q", got, c.want)
			}
		})
	}
	shell, _ := settingsShell(t)
	shell.Fail(1, []string{"serve", "--env-file", "missing.env"}, "missing.env")
}

func TestStartUpKeepsItsSecretsToItsOwner(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	dir := home.Dir(g.Env["COORD_HOME"])
	for name, want := range map[string]os.FileMode{"": 0o700, home.TokenFile: 0o600, home.DataFile: 0o600} {
		if got := rig.Must(os.Stat(dir.Path(name)))(t).Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", dir.Path(name), got, want)
		}
	}
	token := g.Token()
	g.Stop()
	g.Serve()
	if g.Token() != token {
		t.Error("a restart changed the token")
	}
}

func TestStartUpRefusesABusyPort(t *testing.T) {
	t.Parallel()
	busy := rig.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer busy.Close()
	shell, dir := settingsShell(t)
	shell.With("COORD_LISTEN", busy.Addr().String()).Fail(1, []string{"serve"}, busy.Addr().String(), "in use", "COORD_LISTEN")
	if _, err := os.Stat(string(dir)); err == nil {
		t.Error("the home folder was made")
	}
}

func TestStartUpRefusesASecondGatewayOnTheSameFile(t *testing.T) {
	t.Parallel()
	shell, _ := settingsShell(t)
	shell.Start("serve").Says(`"msg":"listening"`)
	shell.With("COORD_ADMIN_TOKEN", "the-second-one").Fail(1, []string{"serve"}, "another gateway is using", "COORD_HOME")
	shell.Run("approval", "list") // the first one's address and token are untouched
}

func TestStartUpRefusesARedisItCannotUse(t *testing.T) {
	t.Parallel()
	const password = "hunter2-of-redis"
	shell, _ := settingsShell(t)
	shell = shell.With("COORD_LOG_LEVEL", "debug")
	nowhere := rig.FreeAddr(t)
	p := shell.With("COORD_REDIS_URL", "redis://:"+password+"@"+nowhere).Start("serve").Expect(1, nowhere, "check that Redis is running")
	setupNoSecrets(t, p.Stderr.String(), password)

	url := strings.Replace(storetest.StartRedis(t).URL, "//", "//nobody:"+password+"@", 1)
	p = shell.With("COORD_REDIS_URL", url).Start("serve").Expect(1, "correct the user and password")
	setupNoSecrets(t, p.Stderr.String(), password)
}

func TestStartUpRefusesANewerStoreFormat(t *testing.T) {
	t.Parallel()
	for store, upgrade := range map[rig.Store]func(*testing.T, *rig.Gateway) error{
		rig.Embedded: func(t *testing.T, g *rig.Gateway) error {
			db := rig.Must(bolt.Open(home.Dir(g.Env["COORD_HOME"]).Path(home.DataFile), 0o600, nil))(t)
			defer db.Close()
			return db.Update(func(tx *bolt.Tx) error { return tx.Bucket([]byte("coordigent")).Put([]byte("format"), []byte("999")) })
		},
		rig.Redis: func(t *testing.T, g *rig.Gateway) error {
			c := redis.NewClient(rig.Must(redis.ParseURL(g.Redis.URL))(t))
			defer c.Close()
			return c.HSet(t.Context(), rig.Must(c.Keys(t.Context(), "*meta").Result())(t)[0], "format", 999).Err()
		},
	} {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, rig.Options{Store: store})
			g.Stop()
			if err := upgrade(t, g); err != nil {
				t.Fatal(err)
			}
			g.With("COORD_REDIS_URL", g.Settings["COORD_REDIS_URL"]).Fail(1, []string{"serve"}, "format", "upgrade coord")
		})
	}
}
