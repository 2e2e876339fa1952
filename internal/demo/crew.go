package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/residence"
	"github.com/coordigent/coordigent/internal/runner"
)

const (
	agentFile   = "agent.sh"
	deploysFile = "deploys.log"
)

// backendScript stands for a coding agent, as infraScript does. Each reads its
// prompt on stdin, and prints its last words.
const backendScript = `set -e
[ "$COORDIGENT_MESSAGE_KIND" = task ] || { echo "I am only a script, and know only my nightly task."; exit; }
sh test.sh >test.log
"$coord" message send --to infra/ops --text "The tests pass. Please deploy release 1.4.2." >/dev/null
echo "$(cat test.log) I have handed release 1.4.2 to infra/ops."
`

const testScript = `set -e
[ $((19 + 23)) -eq 42 ]
echo "The test passed."
`

// infraScript keeps in a file what a coding client keeps in its session.
const infraScript = `set -e
if [ ! -f memory ]; then
	grep -o 'release [0-9.]*[0-9]' | head -n 1 >memory
elif [ "$COORDIGENT_MESSAGE_KIND" != decision ]; then
	echo "I am only a script. All I know is that backend/api asked me to deploy $(cat memory)."
	exit
fi
status=0
"$coord" gate --title "Deploy $(cat memory)" -- sh deploy.sh || status=$?
case $status in
0) news="I have deployed $(cat memory), as backend/api asked last night." ;;
77) news="I will not deploy $(cat memory)." ;;
*) exit $status ;;
esac
"$coord" message send --to owner --subject "Last night's release" --text "$news" >/dev/null
`

const deployScript = "cat memory >>" + deploysFile + "\n"

// crew is the pipeline's two agents, and the runner that starts them.
type crew struct {
	backend, infra client.Agent
	log            output
	stop           func()
}

func startCrew(ctx context.Context, s stage) (*crew, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &crew{}
	if c.backend, err = s.settle(ctx, "backend", "api", map[string]string{agentFile: backendScript, "test.sh": testScript}); err != nil {
		return nil, err
	}
	if c.infra, err = s.settle(ctx, "infra", "ops", map[string]string{agentFile: infraScript, "deploy.sh": deployScript, deploysFile: ""}); err != nil {
		return nil, err
	}
	r := runner.Runner{
		Gateway: s.gateway.Client, Home: s.home, Binary: binary, Scratch: filepath.Join(s.scratch, "runs"),
		Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.scratch, "coord=" + binary},
		Log:     slog.New(slog.NewTextHandler(&c.log, nil)),
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := r.Run(ctx); err != nil {
			r.Log.Error("the runner has stopped", "error", err)
		}
	}()
	c.stop = func() { cancel(); <-stopped }
	return c, nil
}

// settle does what coord agent create does, in a new folder with the given files.
func (s stage) settle(ctx context.Context, namespace, name string, files map[string]string) (client.Agent, error) {
	dir := filepath.Join(s.scratch, namespace)
	err := os.Mkdir(dir, 0o700)
	for file, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
	}
	if err != nil {
		return client.Agent{}, err
	}
	how := residence.Registration{Client: residence.Command, Run: "sh " + agentFile, Dir: dir}
	return residence.Admit(ctx, s.gateway.Client, s.home, client.NewAgent{Name: name, Namespace: namespace}, how)
}

// runs counts the runs that have ended.
func (c *crew) runs() int { return c.log.count(`msg="a run has ended"`) }

// await waits for the nth run to end.
func (c *crew) await(ctx context.Context, n int) error {
	if err := until(ctx, func() bool { return c.runs() >= n || c.log.contains("status=failed") }); err != nil || c.log.contains("status=failed") {
		return errors.Join(fmt.Errorf("a scripted agent did not do its part; the runner's log is:\n%s", c.log.take()), err)
	}
	return nil
}

// deploys counts them as the script itself did.
func (c *crew) deploys() (int, error) {
	log, err := os.ReadFile(filepath.Join(c.infra.Dir, deploysFile))
	return strings.Count(string(log), "\n"), err
}
