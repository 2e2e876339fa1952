// Package version says which build this is.
package version

import "runtime/debug"

// stamped is set by the linker, in a release or an image.
var stamped string

// String is the release's version, or else the module's, or "dev" for a build
// that has neither.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
