package store

// Index is an ordered set of strings. Its value is its name.
//
// Reads do not see the same transaction's changes. Changes conflict with
// nothing unless the transaction also called Range.
type Index string

// Of names one index of a family, such as the agents of one namespace.
func (x Index) Of(id string) Index { return x + "/" + Index(id) }

// Add puts member into the index.
func (x Index) Add(tx *Tx, member string) { tx.setMember(OpAdd, string(x), member) }

// Remove takes member out of the index.
func (x Index) Remove(tx *Tx, member string) { tx.setMember(OpRemove, string(x), member) }

// Range reads the index. The commit fails if any of the index changes first.
func (x Index) Range(tx *Tx, span Span) Page { return tx.page(string(x), span, true) }

// Peek reads the index without tying the commit to it.
func (x Index) Peek(tx *Tx, span Span) Page { return tx.page(string(x), span, false) }

// Log is an index whose entries take their order inside the commit, so that
// writers do not conflict and a reader never finds a new entry behind it.
type Log string

var firstPosition = Position(0, 0)

// Entry is a value in a Log.
type Entry struct {
	Position string // sorts in commit order, across all logs
	Value    string
}

// Of names one log of a family, such as the messages of one thread.
func (l Log) Of(id string) Log { return l + "/" + Log(id) }

// Append adds value at the end of the log.
func (l Log) Append(tx *Tx, value string) {
	tx.checkName(string(l) + firstPosition + value) // as Remove will name it
	tx.setMember(OpAppend, string(l), value)
}

// Remove takes an entry out of the log.
func (l Log) Remove(tx *Tx, e Entry) { tx.setMember(OpRemove, string(l), e.Position+e.Value) }

// Peek reads entries without tying the commit to the log. Span.After is a
// position, and Span.Prefix is of no use.
func (l Log) Peek(tx *Tx, span Span) []Entry {
	if span.After != "" && !span.Reverse {
		span.After += "\U0010FFFF" // past the entry at that position, whatever its value
	}
	members := Index(l).Peek(tx, span).Members
	entries := make([]Entry, len(members))
	for i, member := range members {
		entries[i] = Entry{member[:PositionLen], member[PositionLen:]}
	}
	return entries
}

// Len counts the entries without tying the commit to the log.
func (l Log) Len(tx *Tx) int { return Index(l).Peek(tx, Span{Limit: 1}).Total }

// Empty reports whether the log has no entries. The commit fails if the log
// changes first.
func (l Log) Empty(tx *Tx) bool { return Index(l).Range(tx, Span{Limit: 1}).Total == 0 }

// Values returns the values of entries, in order.
func Values(entries []Entry) []string {
	values := make([]string, len(entries))
	for i, e := range entries {
		values[i] = e.Value
	}
	return values
}
