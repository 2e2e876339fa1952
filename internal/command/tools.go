package command

import (
	"path/filepath"
	"slices"
	"strings"
)

// role is what a program does with its first operand and its input.
type role int

const (
	plain       role = iota
	shell            // runs its operand or its input; with -c, the operand is code
	interpreter      // runs its operand, or else its input
	client           // runs its input; its operand is a database
	wrapper          // runs its operands as another command
)

// tool is how a well-known program reads its arguments. Each string is a list
// of options, divided by spaces.
type tool struct {
	role   role
	script string // their value is a script
	code   string // their value is what is run, so the operands are data
	shell  string // their value is a shell line
	folder string // their value is the folder to work in
	valued string // they take some other value
	skip   int    // how many of a wrapper's operands come before the command
}

// programName returns "python" for "/usr/bin/python3.12".
func programName(program string) string {
	return strings.TrimRight(strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe"), "0123456789.")
}

func toolNamed(name string) tool {
	switch name {
	case "sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "fish":
		return tool{role: shell, script: "--rcfile --init-file", valued: "-o -O"}
	case "python", "pypy":
		return tool{role: interpreter, code: "-c -m", valued: "-W -X"}
	case "node", "nodejs", "tsx", "ts-node":
		return tool{role: interpreter, code: "-e -p --eval --print", script: "-r --require --import"}
	case "perl", "ruby":
		return tool{role: interpreter, code: "-e -E", valued: "-I -M -r"}
	case "php":
		return tool{role: interpreter, code: "-r", script: "-f", valued: "-d -c"}
	case "lua", "rscript", "tclsh", "osascript", "julia", "pwsh", "powershell":
		return tool{role: interpreter, code: "-e"}
	case "ansible-playbook":
		return tool{role: interpreter, valued: "-i -e -l -t -u --inventory --extra-vars --limit --tags --user"}
	case "psql":
		return tool{role: client, script: "-f --file", valued: "-c -d -h -p -U -v -o"}
	case "mysql", "mariadb", "sqlite", "duckdb", "mongosh", "redis-cli":
		return tool{role: client}
	case "make", "gmake":
		return tool{script: "-f --file --makefile", folder: "-C --directory"}
	case "kubectl", "oc", "helm":
		return tool{script: "-f --filename --values", valued: "-n -l -o"}
	case "awk", "gawk", "sed", "docker-compose", "just":
		return tool{script: "-f --file --justfile"}
	case "env":
		return tool{role: wrapper, shell: "-S --split-string", folder: "-C --chdir", valued: "-u --unset"}
	case "sudo", "doas":
		return tool{role: wrapper, folder: "-D --chdir", valued: "-u -g -h -p -C -T -U --user --group --host --prompt"}
	case "su":
		return tool{shell: "-c --command"}
	case "nice", "ionice":
		return tool{role: wrapper, valued: "-n -c --adjustment --class"}
	case "timeout":
		return tool{role: wrapper, valued: "-s -k --signal --kill-after", skip: 1}
	case "flock":
		return tool{role: wrapper, shell: "-c --command", valued: "-w -E --timeout", skip: 1}
	case "xargs":
		return tool{role: wrapper, valued: "-a -d -I -L -n -P"}
	case "nohup", "setsid", "command", "exec", "time", "stdbuf", "npx", "busybox":
		return tool{role: wrapper, valued: "-a -e -f -i -o"}
	case "uv", "poetry", "pipenv", "bundle": // as in "uv run"
		return tool{role: wrapper, valued: "--with --python", skip: 1}
	}
	return tool{}
}

// option reads the option that starts args. It returns the first name in it that
// takes a value, if any, with that value, and the arguments that are left.
func (t tool) option(args []string) (name, value string, rest []string) {
	arg, rest := args[0], args[1:]
	takesValue := func(name string) bool {
		return slices.ContainsFunc([]string{t.script, t.code, t.shell, t.folder, t.valued},
			func(list string) bool { return listed(name, list) })
	}
	var attached bool
	if strings.HasPrefix(arg, "--") {
		name, value, attached = strings.Cut(arg, "=")
	} else {
		for i := 1; i < len(arg) && !takesValue(name); i++ {
			name, value = "-"+arg[i:i+1], strings.TrimPrefix(arg[i+1:], "=")
		}
		attached = value != ""
	}
	switch {
	case !takesValue(name):
		return "", "", rest
	case attached, len(rest) == 0:
		return name, value, rest
	}
	return name, rest[0], rest[1:]
}

func listed(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func hasScriptExtension(name string) bool {
	return listed(strings.ToLower(filepath.Ext(name)), ".sh .bash .zsh .ksh .fish .py .sql .psql .js .mjs .cjs .jsx "+
		".ts .mts .cts .tsx .rb .pl .php .ps1 .bat .cmd .lua .r .awk .tcl .go .exs .groovy .kts .mk .tfplan")
}
