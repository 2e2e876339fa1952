package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
)

func (a *app) getenv(name string) string {
	if name == "" {
		return ""
	}
	for _, entry := range slices.Backward(a.environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (a *app) homeDir() (home.Dir, error) { return home.Find(a.getenv("COORD_HOME")) }

// withSettings returns the app with values in force over all other settings.
func (a *app) withSettings(values map[string]string) *app {
	changed := *a
	changed.environ = slices.DeleteFunc(slices.Clone(a.environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return values[name] != ""
	})
	for name, value := range values {
		changed.environ = append(changed.environ, name+"="+value)
	}
	return &changed
}

func (a *app) loadSettings(ctx context.Context, envFile string) (gateway.Settings, error) {
	settings, err := gateway.LoadSettings(ctx, a.environ, envFile)
	if err != nil {
		err = settingsError(err)
	}
	return settings, err
}

func settingsError(err error) error {
	return fmt.Errorf("the settings need mending:\n  - %s", strings.ReplaceAll(err.Error(), "\n", "\n  - "))
}
