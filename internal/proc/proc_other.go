//go:build !linux && !darwin

package proc

func machine() string { return "" }

func lookUp(int) (info, bool) { return info{}, false }

func earlierBoot(string) bool { return false }

func hidden(int) bool { return false }

func runsCommandLine(int) bool { return true }
