package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
)

// kindTrimmed is the entry that accounts for older ones that retention removed.
const kindTrimmed = "audit.trimmed"

// digest is the SHA-256 of the entry's compact JSON, without its hash.
func (e Entry) digest() string {
	e.Hash = ""
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // plain values cannot fail
	return fmt.Sprintf("%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}

// Anchor names an entry for good. Kept somewhere else, it shows up a trail that was
// rewritten from some point on, which the hashes alone cannot.
type Anchor struct {
	Seq  uint64 `json:"seq"`
	Hash string `json:"hash"`
}

func (a Anchor) String() string { return fmt.Sprintf("%d:%s", a.Seq, a.Hash) }

// Verifier checks a whole trail, one entry after the other.
type Verifier struct {
	// Anchors must each be in the trail.
	Anchors []Anchor

	First   uint64 // the number of the first entry, once there is one
	Last    Anchor
	trimmed uint64 // the last entry that the trail itself says was removed
}

// Next checks the entry that follows.
func (v *Verifier) Next(e Entry) error {
	switch {
	case e.Hash != e.digest() || e.Seq == 0:
		return fmt.Errorf("entry %d has been altered: it does not match its hash", e.Seq)
	case v.First == 0:
		v.First = e.Seq
	case e.Seq > v.Last.Seq+1:
		return missing(v.Last.Seq+1, e.Seq-1)
	case e.Seq <= v.Last.Seq:
		return fmt.Errorf("entry %d is out of order: it follows entry %d", e.Seq, v.Last.Seq)
	case e.Prev != v.Last.Hash:
		return fmt.Errorf("entry %d or %d has been replaced: the second does not follow from the first", v.Last.Seq, e.Seq)
	}
	for _, anchor := range v.Anchors {
		if anchor.Seq == e.Seq && anchor.Hash != e.Hash {
			return fmt.Errorf("the trail has been rewritten or restored at or before entry %d: that no longer has the anchor's hash", e.Seq)
		}
	}
	if v.Last = (Anchor{e.Seq, e.Hash}); e.Kind == kindTrimmed {
		v.trimmed, _ = strconv.ParseUint(e.Detail["through"], 10, 64) // 0 accounts for nothing
	}
	return nil
}

// End checks that nothing is missing at either end.
func (v *Verifier) End() error {
	if v.First > v.trimmed+1 {
		return missing(v.trimmed+1, v.First-1)
	}
	for _, anchor := range v.Anchors {
		if anchor.Seq > v.Last.Seq {
			return missing(v.Last.Seq+1, anchor.Seq)
		} else if anchor.Seq < v.First && anchor.Seq > 0 {
			return fmt.Errorf("the anchor's entry %d cannot be checked, since retention has removed it; use a later anchor", anchor.Seq)
		}
	}
	return nil
}

func missing(from, to uint64) error {
	if from == to {
		return fmt.Errorf("entry %d is missing", from)
	}
	return fmt.Errorf("entries %d to %d are missing", from, to)
}
