package redisstore

import (
	"fmt"
	"strconv"

	"github.com/coordigent/coordigent/internal/store"
)

// keyspace names what one store keeps in Redis. The prefix is the hash tag of
// every key.
type keyspace struct {
	meta     string // hash: "format", and "commit", the number of the last commit
	versions string // hash: the key of each index that has members → its version
	receipts string // sorted set: the outcomes of recent commits, by time
	journal  string // list, while a dump is made: its id, then each write since
	record   string // + name; string: the version, then the value
	index    string // + name; sorted set with every score 0
	channel  string // the origin of a commit and the names it wrote, NUL between
	barrier  string // a channel that nobody hears; see [Backend.confirm]
}

func newKeyspace(prefix string, db int) keyspace {
	tag := "{" + prefix + "}:"
	return keyspace{
		meta:     tag + "meta",
		versions: tag + "versions",
		receipts: tag + "receipts",
		journal:  tag + "journal",
		record:   tag + "r:",
		index:    tag + "i:",
		channel:  tag + "changes:" + strconv.Itoa(db), // channels span databases
		barrier:  tag + "barrier",
	}
}

// versionLen is the length of a version in Redis: hex digits, as they start a
// [store.Position]. Version 0 is the empty string.
const versionLen = 14

func formatVersion(version uint64) string {
	if version == 0 {
		return ""
	}
	return fmt.Sprintf("%0*x", versionLen, version)
}

// parseRecord reads a version and whatever follows it.
func parseRecord(data string) (store.Record, error) {
	if len(data) < versionLen {
		return store.Record{}, errForeignData
	}
	version, err := strconv.ParseUint(data[:versionLen], 16, 64)
	if err != nil {
		return store.Record{}, errForeignData
	}
	return store.Record{Version: version, Value: []byte(data[versionLen:])}, nil
}
