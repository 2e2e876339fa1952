package programs

const (
	kubectlValued = "-n -l -o -c -s --namespace --selector --output --container --server --context --cluster --kubeconfig --kube-context"
	composeValued = "-p --project-name --project-directory --profile --env-file"
	dockerValued  = "-e -u -w -v -p -l -h -m --env --env-file --user --workdir --volume --publish --label --hostname --memory " +
		"--name --network --net --mount --platform --entrypoint --add-host --cap-add --cpus --restart --pull --gpus --index"
	uvValued = "-p --python --with --from --extra --group --package --project --env-file"
)

func program(name string) Program {
	switch name {
	case "sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "fish":
		return Program{Role: Shell, Script: "--rcfile --init-file", Line: "--command", Valued: "-o -O", Idle: "-n"}
	case "python", "pypy", "ipython":
		return Program{Role: Interpreter, Code: "-c -m", Valued: "-W -X", Batch: "-V -h", Prompt: "-i"}
	case "node", "nodejs", "tsx", "ts-node":
		return Program{Role: Interpreter, Code: "-e -p --eval --print", Script: "-r --require --import",
			Batch: "-v -h --test --run --v8-options", Prompt: "-i --interactive"}
	case "perl", "ruby", "irb":
		return Program{Role: Interpreter, Code: "-e -E", Valued: "-I -M -r", Batch: "-v -V -h"}
	case "php":
		return Program{Role: Interpreter, Code: "-r", Script: "-f", Valued: "-d -c", Batch: "-v -h -i -m -f -S --ini"}
	case "lua", "rscript", "tclsh", "osascript", "julia", "pwsh", "powershell":
		return Program{Role: Interpreter, Code: "-e", Batch: "-v -h -Version"}
	case "ansible-playbook":
		return Program{Role: Interpreter, Valued: "-i -e -l -t -u --inventory --extra-vars --limit --tags --user"}

	case "psql", "pgcli":
		return Program{Role: Client, Script: "-f --file", Code: "-c --command", Skip: 2,
			Valued: "-d -h -p -U -v -o -F -P --dbname --host --port --username --set", Batch: "-c --command -f --file -l --list -V"}
	case "mysql", "mariadb", "mycli":
		return Program{Role: Client, Code: "-e --execute --init-command", Valued: "-D -h -P -S -u --database --host --port --user", Skip: 1,
			Batch: "-e --execute -V --print-defaults"}
	case "sqlite", "duckdb":
		return Program{Role: Client, Script: "-init", Code: "-cmd", Valued: "-separator -nullvalue", Skip: 1, Inline: true, Batch: "-c"}
	case "mongo", "mongosh":
		return Program{Role: Client, Script: "-f --file", Code: "--eval", Valued: "-u -p --username --password --host --port", Skip: 1,
			Inline: true, Batch: "-f --file --eval", Prompt: "--shell"}
	case "redis-cli", "valkey-cli":
		return Program{Role: Client, Script: "--eval", Valued: "-a -h -n -p -s -u --user --pass", Inline: true,
			Batch: "-v --eval --scan --stat --bigkeys --memkeys --hotkeys --latency"}
	case "sqlcmd":
		return Program{Role: Client, Script: "-i", Code: "-q -Q", Valued: "-d -P -S -U", Batch: "-i -Q -?"}
	case "clickhouse", "clickhouse-client", "cockroach":
		return Program{Role: Client, Script: "-f --file --queries-file", Code: "-e -q --execute --query", Skip: 1,
			Valued: "-d -h -u --database --host --port --user --password --url", Batch: "-f --file --queries-file -e -q --execute --query"}

	case "make", "gmake":
		return Program{Script: "-f --file --makefile", Folder: "-C --directory", Targets: true}
	case "just":
		return Program{Script: "-f --justfile", Targets: true}
	case "rake", "task", "mvn", "mvnw", "gradle", "gradlew":
		return Program{Valued: "--tests -pl", Targets: true}
	case "awk", "gawk", "sed":
		return Program{Script: "-f --file"}
	case "git":
		return Program{Folder: "-C", Valued: "-c --git-dir --work-tree --namespace --config-env"}
	case "kubectl", "oc", "helm":
		return Program{Script: "-f --filename --values", Valued: kubectlValued}
	case "docker", "podman":
		return Program{Valued: "-c -H --context --host --config"}
	case "docker-compose":
		return Program{Script: "-f --file", Valued: composeValued}
	case "npm":
		return Program{Folder: "-C --prefix", Valued: "-w --workspace --registry --tag --access --otp"}
	case "gh":
		return Program{Valued: "-b -n -t -R --body --notes --title --repo"}
	case "aws", "gcloud":
		return Program{Valued: "--profile --region --project --endpoint-url"}
	case "su", "runuser":
		return Program{Line: "-c --command", Login: true, Batch: "-u --user"}
	case "script":
		return Program{Line: "-c --command"}

	case "env":
		return Program{Role: Wrapper, Line: "-S --split-string", Folder: "-C --chdir", Valued: "-u --unset"}
	case "sudo", "doas":
		return Program{Role: Wrapper, Folder: "-D --chdir", Login: true, Batch: "-v -l -k -K -V --validate --list",
			Valued: "-u -g -h -p -r -t -C -R -T -U --user --group --host --prompt --role --type --chroot"}
	case "nice", "ionice":
		return Program{Role: Wrapper, Valued: "-n -c --adjustment --class --classdata"}
	case "timeout", "gtimeout":
		return Program{Role: Wrapper, Valued: "-s -k --signal --kill-after", Skip: 1}
	case "taskset", "chrt":
		return Program{Role: Wrapper, Skip: 1}
	case "flock":
		return Program{Role: Wrapper, Line: "-c --command", Valued: "-w -E --timeout", Skip: 1}
	case "xargs":
		return Program{Role: Wrapper, Valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs"}
	case "parallel":
		return Program{Role: Wrapper, Valued: "-a -j -n -N -P --jobs", Joins: true, Login: true}
	case "watch":
		return Program{Role: Wrapper, Valued: "-n --interval", Joins: true}
	case "command":
		return Program{Role: Wrapper, Idle: "-v -V"}
	case "exec":
		return Program{Role: Wrapper, Valued: "-a"}
	case "time":
		return Program{Role: Wrapper, Valued: "-f -o --format --output"}
	case "stdbuf", "strace", "ltrace":
		return Program{Role: Wrapper, Valued: "-e -i -o -p -s"}
	case "nohup", "setsid", "builtin", "busybox", "noglob", "caffeinate", "unbuffer", "chronic", "cross-env", "corepack":
		return Program{Role: Wrapper}
	case "dotenv":
		return Program{Role: Wrapper, Valued: "-e -f -v"}
	case "npx", "bunx", "pnpx":
		return Program{Role: Wrapper, Line: "-c --call", Valued: "-p -w --package --workspace"}
	case "yarn", "pnpm", "bun": // a word that is no subcommand names a script or a program
		return Program{Role: Wrapper, Folder: "-C --dir --cwd", Valued: "-F --filter"}
	case "uvx":
		return Program{Role: Wrapper, Valued: uvValued}
	case "ssh":
		return Program{Role: Wrapper, Valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", Skip: 1, Joins: true, Login: true, Remote: true,
			Batch: "-n -f -N -G -O -Q -V"}
	case "chroot":
		return Program{Role: Wrapper, Skip: 1, Login: true, Remote: true}
	}
	return Program{}
}

func subcommand(name string) Program {
	switch name {
	case "coord gate":
		return Program{Role: Wrapper, Valued: "--title --detail --expires --approvers --quorum --remind-every --escalate-after --escalate-to --key --as"}
	case "go run":
		return Program{Role: Interpreter, Valued: "-tags -ldflags -mod"}
	case "uv run", "uv tool run", "poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "bundle exec":
		return Program{Role: Wrapper, Folder: "--directory", Valued: uvValued}
	case "uv tool":
		return Program{Valued: uvValued}
	case "conda run", "mamba run", "micromamba run":
		return Program{Role: Wrapper, Folder: "--cwd", Valued: "-n -p --name --prefix"}
	case "npm exec", "npm x", "pnpm dlx", "yarn dlx", "bun x":
		return program("npx")
	case "yarn run", "pnpm run", "bun run":
		return program("yarn")
	case "yarn workspace", "direnv exec":
		return Program{Role: Wrapper, Skip: 1}

	case "git push":
		return Program{Valued: "-o --push-option --repo --receive-pack --exec"}
	case "git commit", "git tag":
		return Program{Valued: "-m --message"}
	case "git rebase":
		return Program{Line: "-x --exec"}
	case "git submodule", "git bisect":
		return Program{Valued: "-b --branch"}
	case "git submodule foreach":
		return Program{Role: Wrapper, Joins: true}
	case "git bisect run":
		return Program{Role: Wrapper}

	case "kubectl exec", "oc exec":
		return Program{Role: Wrapper, Valued: kubectlValued, Skip: 1, Remote: true}
	case "docker compose", "podman compose":
		return program("docker-compose")
	case "docker build", "docker buildx", "podman build":
		return Program{Valued: "-t -f --tag --file --build-arg --platform --target --label"}
	case "docker exec", "docker run", "podman exec", "podman run", "docker compose exec", "docker compose run",
		"podman compose exec", "podman compose run", "docker-compose exec", "docker-compose run":
		return Program{Role: Wrapper, Valued: dockerValued, Skip: 1, Remote: true}
	}
	return Program{}
}
