package adapters

import "time"

// FailureKind is what the sender should do about a failed call.
type FailureKind int

// The kinds of Failure.
const (
	// Transient is a network or server failure. The call may have got through.
	Transient FailureKind = iota + 1
	// RateLimited asks for no call to that chat until RetryAfter has passed.
	RateLimited
	// Blocked lasts until someone does what Fix says: the token is bad, or the
	// bot is not in the chat.
	Blocked
	// Rejected is about this call alone, which will never work.
	Rejected
	// Gone says that the message to edit, or the thread to post in, is no more.
	Gone
	// ChatMoved says that the chat goes on as MovedTo.
	ChatMoved
)

// Failure is a platform's refusal, or its silence. It holds no secret.
type Failure struct {
	Kind       FailureKind
	Cause      string // for people; names the platform
	Fix        string // set with Blocked
	RetryAfter time.Duration
	MovedTo    string
}

func (f *Failure) Error() string { return f.Cause }
