// Package audit is the trail of who asked, decided, was refused, or changed a rule.
//
// An entry is recorded in the commit of the change that it tells of, where it
// conflicts with nothing. A sealer then numbers the entries in commit order, and
// chains each to the one before by its hash.
package audit

import (
	"time"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/store"
)

// Entry is one line of the trail. Its hash covers its JSON, whose keys are sorted
// so that other tools can check it; so it can gain no field, and what is particular
// to a kind goes into Detail.
type Entry struct {
	Agent   string            `json:"agent,omitempty"` // the id of the one that acted, or is concerned
	At      time.Time         `json:"at"`
	By      string            `json:"by,omitempty"` // the person who acted, by name at the time
	ByID    string            `json:"by_id,omitempty"`
	Detail  map[string]string `json:"detail,omitempty"` // never a secret
	Hash    string            `json:"hash,omitempty"`
	Kind    string            `json:"kind"`               // a noun and what happened to it: "request.approved"
	OwnerID string            `json:"owner_id,omitempty"` // the person concerned, who may read it too
	Prev    string            `json:"prev,omitempty"`
	Request string            `json:"request,omitempty"`
	Seq     uint64            `json:"seq"`
	Via     string            `json:"via,omitempty"`
}

const (
	drafts   = store.Table[string, Entry]("audit-draft")
	unsealed = store.Log("audit-unsealed")
)

// Record adds e to the trail if the transaction commits. It sets At, and the
// sealer sets Seq, Prev and Hash.
func Record(tx *store.Tx, e Entry) {
	id := uuid.NewString()
	e.At = tx.Now()
	drafts.Put(tx, id, e)
	unsealed.Append(tx, id)
}
