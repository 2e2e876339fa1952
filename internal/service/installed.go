package service

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Installed reports whether this user has a service for the gateway whose
// COORD_HOME is home.
func Installed(home string) bool {
	path, err := definitionPath(runtime.GOOS, home)
	if err != nil {
		return false
	}
	_, err = os.Stat(path)
	return err == nil
}

// name is the service's name. Each COORD_HOME has its own, so that a second
// gateway never replaces the first.
func name(home string) string {
	sum := sha256.Sum256([]byte(filepath.Clean(home)))
	return fmt.Sprintf("coordigent-%x", sum[:3])
}

func definitionPath(goos, home string) (string, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the service: %w; set HOME", err)
	}
	switch goos {
	case "darwin":
		return filepath.Join(user, "Library", "LaunchAgents", name(home)+".plist"), nil
	case "linux":
		config := os.Getenv("XDG_CONFIG_HOME")
		if !filepath.IsAbs(config) {
			config = filepath.Join(user, ".config")
		}
		return filepath.Join(config, "systemd", "user", name(home)+".service"), nil
	}
	return "", fmt.Errorf("a service can be installed on Linux and macOS, not on %s; have the system start `coord serve` at login", goos)
}
