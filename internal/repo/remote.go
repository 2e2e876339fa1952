package repo

import (
	"path/filepath"
	"strings"
)

// Remote names the origin of the repository around dir as host/owner/name, in
// lower case and without any credentials. It is "" if the origin is on no host.
func Remote(dir string) string {
	const maxLength = 500
	git, ok := CommonDir(dir)
	if !ok {
		return ""
	}
	address := originURL(read(filepath.Join(git, "config")))
	separator := ":" // git@host:owner/name
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		address, separator = rest, "/"
	}
	host, path, _ := strings.Cut(address[strings.LastIndex(address, "@")+1:], separator)
	host, _, _ = strings.Cut(host, ":")
	if path = strings.TrimSuffix(strings.Trim(path, "/"), ".git"); host == "" || path == "" || len(address) > maxLength {
		return ""
	}
	return strings.ToLower(host + "/" + path)
}
