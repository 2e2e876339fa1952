// Package fault is the one error type for refusals: something a caller asked
// for and can put right. The rules produce faults, and each face translates
// their Kind into its own terms, such as an HTTP status.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Kind is the class of a refusal.
type Kind int

// The kinds of refusal.
const (
	Invalid         Kind = iota + 1 // the input is wrong
	Unauthenticated                 // the caller is unknown
	Forbidden                       // the caller may not do this
	NotFound                        // no such thing, as far as the caller may know
	Conflict                        // the current state rules it out
	RateLimited                     // too much, too soon
)

// Error is a refusal. Its message is fit to show to the caller: it names the
// cause and the fix, and holds no secret.
type Error struct {
	Kind       Kind
	Code       string // stable; programs may depend on it
	Message    string
	RetryAfter time.Duration // set with RateLimited
}

// New returns a refusal with a formatted message.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// As returns the refusal in err's chain, if there is one.
func As(err error) (*Error, bool) { return errors.AsType[*Error](err) }

// Code returns the code of the refusal in err's chain, or "".
func Code(err error) string {
	if e, ok := As(err); ok {
		return e.Code
	}
	return ""
}
