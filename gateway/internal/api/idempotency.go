package api

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	// replies holds the answer to each call that had an Idempotency-Key. An
	// answer can hold a new token, so it is sealed with a key that only the
	// same caller can derive again.
	replies   = store.Table[string, []byte]("idempotency")
	replyLife = 24 * time.Hour
)

// commit runs handle as one transaction. With an Idempotency-Key it stores the
// answer in that same commit, and a repeat gets the answer and changes nothing.
func commit[I, O any](ctx context.Context, s *server, c call, o op, in *I, handle func(*store.Tx) (O, error)) (out O, err error) {
	if c.key == "" {
		return store.Change(ctx, s.Store, handle)
	}
	id, box, err := replyBox(c)
	if err != nil {
		return out, err
	}
	// The request is sealed in too, so a different one cannot open the answer.
	request, err := json.Marshal(struct {
		Operation, As string
		Input         *I
	}{o.id, c.as, in})
	if err != nil {
		return out, err
	}
	return store.Change(ctx, s.Store, func(tx *store.Tx) (out O, err error) {
		if sealed, seen := replies.Get(tx, id); seen {
			answer, err := box.Open(nil, nil, sealed, request)
			if err != nil {
				return out, fault.New(fault.Conflict, "key_reused", "that Idempotency-Key was used for a different request; use a new key")
			}
			err = json.Unmarshal(answer, &out)
			return out, err
		}
		if out, err = handle(tx); err != nil {
			return out, err
		}
		answer, err := json.Marshal(out)
		replies.Put(tx, id, box.Seal(nil, nil, answer, request))
		timers.Forget(tx, replies.Key(id), replyLife)
		return out, err
	})
}

// replyBox derives, from the caller's token and key, where its answer is kept
// and the cipher that seals it.
func replyBox(c call) (id string, box cipher.AEAD, err error) {
	secret, err := hkdf.Key(sha256.New, []byte(c.token), []byte(c.key), c.agent, 48)
	if err != nil {
		return "", nil, err
	}
	block, err := aes.NewCipher(secret[16:])
	if err != nil {
		return "", nil, err
	}
	box, err = cipher.NewGCMWithRandomNonce(block)
	return hex.EncodeToString(secret[:16]), box, err
}
