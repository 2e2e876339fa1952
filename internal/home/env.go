package home

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

// Prefix starts the name of every setting.
const Prefix = "COORD_"

// Environment is the origin of a value that came from no file.
const Environment = "the environment"

// Env is the settings in force, by name. An empty value is no setting.
type Env struct {
	Dir    Dir
	Values map[string]string
	// Origins says where each value came from: Environment, or a file and line.
	Origins map[string]string
	// Foreign has the file and line of each name there that lacks the Prefix.
	Foreign map[string]string
}

// Load reads the settings in environ, and then those that it lacks from file,
// or from the home folder's config.env if file is empty. It never looks in the
// current folder, where a cloned repository could redirect a token.
//
// With an error it still returns what it could read.
func Load(environ []string, file string) (Env, error) {
	env := Env{Values: map[string]string{}, Origins: map[string]string{}, Foreign: map[string]string{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env.set(name, value, Environment)
	}
	var errs []error
	if file != "" {
		errs = append(errs, env.read(file))
	}
	var err error
	if env.Dir, err = Find(env.Values["COORD_HOME"]); err == nil && file == "" {
		if err = env.read(env.Dir.Path(ConfigFile)); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	env.Values["COORD_HOME"] = string(env.Dir)
	return env, errors.Join(append(errs, err)...)
}

func (e Env) set(name, value, origin string) {
	if value = strings.TrimSpace(value); strings.HasPrefix(name, Prefix) && value != "" && e.Values[name] == "" {
		e.Values[name], e.Origins[name] = value, origin
	}
}

func (e Env) read(path string) error {
	text, err := readText(path)
	if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	var errs []error
	// From the end, so that the last line for a name wins, as in a shell.
	seen := map[string]bool{}
	for i, line := range slices.Backward(strings.Split(text, "\n")) {
		origin := fmt.Sprintf("%s, line %d", path, i+1)
		name, value, ok := parseLine(line)
		switch {
		case !ok:
			errs = append(errs, fmt.Errorf("%s: write it as NAME=value, with plain, matching quotes if any", origin))
		case name != "" && !strings.HasPrefix(name, Prefix):
			e.Foreign[name] = origin
		case !seen[name]:
			seen[name] = true
			e.set(name, value, origin)
		}
	}
	slices.Reverse(errs)
	return errors.Join(errs...)
}

// parseLine reads one line by itself, since the parser's own errors quote the
// text, which may be a secret. A blank line or a comment has no name.
func parseLine(line string) (name, value string, ok bool) {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return "", "", true
	}
	left, right, assigns := strings.Cut(line, "=")
	raw := strings.TrimSpace(right)
	if !assigns || strings.IndexAny(raw, "“”‘’") == 0 {
		return "", "", false
	}
	if strings.HasPrefix(raw, "#") && raw != right {
		line = left + "=" // the parser would take the comment for the value
	}
	if !strings.HasPrefix(raw, "'") {
		line = strings.ReplaceAll(line, "$", `\$`) // a "$" in a password is no variable
	}
	parsed, err := godotenv.Unmarshal(line)
	if err != nil || len(parsed) != 1 {
		return "", "", false
	}
	for name, value = range parsed {
		break
	}
	return strings.ToUpper(name), value, name != "" && !strings.ContainsAny(name, " \t")
}

// Save sets values in config.env, and keeps all its other lines. An empty value
// removes the setting.
func (d Dir) Save(values map[string]string) error {
	text, err := d.Read(ConfigFile)
	if err != nil {
		return err
	}
	var lines []string
	for line := range strings.Lines(text) {
		name, _, _ := parseLine(line)
		if _, replaced := values[name]; !replaced {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if value == "" {
			continue
		}
		line := name + "=" + value
		if _, back, _ := parseLine(line); back != value {
			line = name + "='" + value + "'"
		}
		if _, back, _ := parseLine(line); back != value || strings.ContainsAny(value, "\r\n") {
			return fmt.Errorf("the value of %s cannot be written to %s; set it in the environment", name, ConfigFile)
		}
		lines = append(lines, line)
	}
	return d.Write(ConfigFile, strings.Join(lines, "\n")+"\n")
}
