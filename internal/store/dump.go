package store

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Dump is [Backend.Dump].
func (s *Store) Dump(ctx context.Context, emit func(Write) error) (commit uint64, err error) {
	return s.backend.Dump(ctx, emit)
}

// Apply commits writes as they are, with no checks. It is for loading a dump.
func (s *Store) Apply(ctx context.Context, writes []Write) error {
	for _, w := range writes {
		member := w.Op == OpAdd || w.Op == OpRemove
		if !validName(w.Name) || member && !validMember(w.Name, string(w.Value)) || !member && w.Op != OpPut && w.Op != OpDelete {
			return fmt.Errorf("store: cannot apply %q to %.80q", w.Op, w.Name)
		}
	}
	return s.backend.Commit(ctx, &Batch{Writes: writes})
}

// Advance is [Backend.Advance].
func (s *Store) Advance(ctx context.Context, commit uint64) error {
	return s.backend.Advance(ctx, commit)
}

// validMember allows for the position that an appended member starts with.
func validMember(index, member string) bool {
	return member != "" && utf8.ValidString(member) && !strings.ContainsRune(member, 0) && len(index)+len(member) <= MaxNameBytes
}
