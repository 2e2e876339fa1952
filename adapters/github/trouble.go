package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// Trouble is why a call failed. It holds no secret, and none of GitHub's own words.
type Trouble struct {
	Cause, Fix string
	// Lasting says that asking again will not help until someone acts.
	Lasting bool
	// Until is when a rate limit ends. No call is made before then.
	Until time.Time
}

func (t *Trouble) Error() string { return t.Cause }

// explain turns the error of a call for something into a *Trouble.
func explain(what string, err error) error {
	if err == nil {
		return nil
	}
	if trouble, ok := errors.AsType[*Trouble](err); ok {
		return trouble
	}
	refusal, answered := errors.AsType[*gh.ErrorResponse](err)
	if !answered {
		if call, ok := errors.AsType[*url.Error](err); ok {
			err = call.Err // a log's address is a credential
		}
		return &Trouble{Cause: fmt.Sprintf("GitHub could not be asked for %s: %v", what, err), Fix: "Check the network and COORD_GITHUB_API_URL"}
	}
	switch status := refusal.Response.StatusCode; status {
	case http.StatusUnauthorized:
		return &Trouble{Cause: "GitHub does not accept the token", Fix: "Put a current one in COORD_GITHUB_TOKEN, and restart the gateway", Lasting: true}
	case http.StatusForbidden, http.StatusNotFound:
		return &Trouble{
			Cause: fmt.Sprintf("GitHub does not show the token %s (%d)", what, status), Lasting: true,
			Fix: "Check COORD_GITHUB_API_URL, and let the token read the repository's pull requests, checks, statuses and actions",
		}
	default:
		return &Trouble{Cause: fmt.Sprintf("GitHub answered %d when asked for %s", status, what), Fix: "Wait; the gateway keeps trying"}
	}
}
