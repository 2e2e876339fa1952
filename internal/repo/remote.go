package repo

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"
)

// Remote names where the branch checked out around dir is pushed, as
// host/owner/name in lower case, without any credentials. It is "" if that is on
// no host. Only the repository's own configuration is read.
func Remote(dir string) string {
	git, ok := CommonDir(dir)
	if !ok {
		return ""
	}
	config, branch := readConfig(filepath.Join(git, "config")), "branch."+Branch(dir)
	name := cmp.Or(config.last(branch+".pushremote"), config.last("remote.pushdefault"), config.last(branch+".remote"))
	if name == "" || name == "." { // "." tracks a local branch
		name = "origin"
	}
	// In place of a remote's name there may be its address, as `gh pr checkout` leaves it.
	return hostAndPath(cmp.Or(config.first("remote."+name+".pushurl"), config.first("remote."+name+".url"), name))
}

// hostAndPath gives up on an address that it cannot read for certain, since any
// part of such a one may be a password.
func hostAndPath(address string) string {
	const maxLength = 500
	if !strings.Contains(address, "://") { // git@host:owner/name
		host, path, _ := strings.Cut(address, ":")
		if len(host) < 2 || strings.Contains(host, "/") { // a drive or a folder
			return ""
		}
		address = "ssh://" + host + "/" + path
	}
	u, err := url.Parse(address)
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return ""
	}
	host := strings.ToLower(u.Hostname())
	if host == "ssh.github.com" || host == "www.github.com" {
		host = "github.com"
	}
	path := strings.Trim(strings.TrimSuffix(strings.Trim(strings.ToLower(u.Path), "/"), ".git"), "/")
	if host == "" || path == "" || len(host+path) >= maxLength {
		return ""
	}
	return host + "/" + path
}
