package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/sethvargo/go-envconfig"

	"github.com/coordigent/coordigent/internal/home"
)

// LoadSettings reads the settings in environ (as from [os.Environ]), and those
// that it lacks from envFile or, if that is empty, from config.env in the home
// folder. Its error lists every mistake, one on a line, and quotes no secret.
func LoadSettings(ctx context.Context, environ []string, envFile string) (Settings, error) {
	env, err := home.Load(environ, envFile)
	errs := []error{err}

	var settings Settings
	known, usable := settingTypes(), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(env.Values)) {
		kind, isSetting := known[name]
		nearest, near := nearestName(name, known)
		switch {
		case !isSetting && near:
			errs = append(errs, fmt.Errorf("%s (in %s) is not a setting; did you mean %s?", name, env.Origins[name], nearest))
		case !isSetting:
			settings.ignored = append(settings.ignored, fmt.Sprintf("%s is not a setting, and is ignored; did you mean %s?", name, nearest))
		// The library stops at its first mistake, so each value is tried alone.
		case process(ctx, &Settings{}, map[string]string{name: env.Values[name]}) != nil:
			errs = append(errs, fmt.Errorf("%s (in %s) must be %s", name, env.Origins[name], describeType(kind)))
		default:
			usable[name] = env.Values[name]
		}
	}
	settings.ignored = append(settings.ignored, unprefixed(env.Foreign, known)...)
	if stray := env.Dir.Path(home.ConfigFile + ".txt"); envFile == "" && env.Dir != "" { // as Notepad names it
		if _, err := os.Stat(stray); err == nil {
			settings.ignored = append(settings.ignored, fmt.Sprintf("%s is not read; rename it to %s", stray, home.ConfigFile))
		}
	}
	errs = append(errs, process(ctx, &settings, usable))
	_, err = settings.parse()
	return settings, errors.Join(append(errs, err)...)
}

func process(ctx context.Context, into *Settings, values map[string]string) error {
	types := settingTypes()
	tidy := envconfig.MutatorFunc(func(_ context.Context, name, _, _, value string) (string, bool, error) {
		switch types[name] {
		case reflect.TypeFor[time.Duration]():
			value = strings.ToLower(value)
		case reflect.TypeFor[int]():
			n, err := strconv.Atoi(value) // the library would read 010 as octal
			return strconv.Itoa(n), false, err
		}
		return value, false, nil
	})
	return envconfig.ProcessWith(ctx, &envconfig.Config{Target: into, Lookuper: envconfig.MapLookuper(values), Mutators: []envconfig.Mutator{tidy}})
}

// settingTypes returns the type of each setting, by name. It includes those that
// only the other commands read.
func settingTypes() map[string]reflect.Type {
	text := reflect.TypeFor[string]()
	types := map[string]reflect.Type{"COORD_URL": text, "COORD_TOKEN": text, "COORD_AGENT": text}
	for field := range reflect.TypeFor[Settings]().Fields() {
		if name := settingName(field); name != "" {
			types[name] = field.Type
		}
	}
	return types
}

// settingName is the variable that a field of Settings is read from, or "".
func settingName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
	return name
}

func describeType(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[time.Duration]():
		return "a length of time, such as 90s or 1h"
	case reflect.TypeFor[slog.Level]():
		return "debug, info, warn or error"
	}
	return "a whole number"
}

// nearestName returns the setting most like name, and whether name is near
// enough to be a slip. One that is not may belong to something else: Kubernetes
// sets COORD_SERVICE_HOST for a service called coord.
func nearestName(name string, known map[string]reflect.Type) (nearest string, near bool) {
	nearest = slices.MinFunc(slices.Sorted(maps.Keys(known)), func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
	group, _, _ := strings.Cut(strings.TrimPrefix(name, home.Prefix), "_")
	ours := slices.Contains([]string{"TELEGRAM", "SLACK", "GITHUB", "REDIS", "MESSAGE", "DECIDE", "APPROVERS", "ADMIN"}, group)
	slips := min(3, max(1, (len(nearest)-len(home.Prefix))/3))
	return nearest, ours || levenshtein.ComputeDistance(name, nearest) <= slips
}

// unprefixed warns of the names in a file that would be settings but for their
// prefix. They are no mistake, since other programs may share the file.
func unprefixed(origins map[string]string, known map[string]reflect.Type) (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		_, rest, _ := strings.Cut(name, "_")
		for _, meant := range []string{home.Prefix + name, home.Prefix + rest} {
			if known[meant] != nil {
				warnings = append(warnings, fmt.Sprintf("%s (in %s) is not a setting, and is ignored; did you mean %s?", name, origins[name], meant))
				break
			}
		}
	}
	return warnings
}
