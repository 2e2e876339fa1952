//go:build !linux

package discover

func readDir(dir string) ([]child, error) { return readDirAnywhere(dir) }
