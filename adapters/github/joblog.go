package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/coordigent/coordigent/internal/lazyre"
)

const (
	keptOfLog = 1 << 20  // bytes of its end, in which to look for the error
	maxOutput = 32 << 10 // bytes
)

var (
	escapes   = lazyre.New(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\(B)`)
	timestamp = lazyre.New(`^\x{feff}?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z ?`)
)

// JobLog returns an Actions job's log up to its last error, as plain text.
func (c *Client) JobLog(ctx context.Context, repo Repo, job int64) (_ string, err error) {
	defer func() { err = explain("a job's log in "+repo.FullName(), err) }()
	owner, name := repo.split()
	address, _, err := c.api.Actions.GetWorkflowJobLogs(ctx, owner, name, job, 1)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := c.files.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", &gh.ErrorResponse{Response: response}
	}
	var end tail
	if _, err := io.Copy(&end, response.Body); err != nil {
		return "", err
	}
	return plain(upToError(string(end))), nil
}

// tail keeps the last whole lines of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	if *t = append(*t, p...); len(*t) > 2*keptOfLog {
		_, *t, _ = bytes.Cut((*t)[len(*t)-keptOfLog:], []byte("\n"))
	}
	return len(p), nil
}

// upToError drops the tidying up with which every job ends.
func upToError(log string) string {
	if i := strings.LastIndex(log, "##[error]"); i >= 0 {
		line, _, _ := strings.Cut(log[i:], "\n")
		return log[:i] + line
	}
	log, _, _ = strings.Cut(log, "Post job cleanup.")
	return log
}

// plain returns the end of some output without colours, timestamps, Actions'
// markers, blank lines, or what a progress bar wrote over.
func plain(output string) string {
	if len(output) > maxOutput {
		output = output[len(output)-maxOutput:]
		output = output[strings.IndexAny(output, "\n ")+1:] // half a secret would no longer look like one
	}
	var lines []string
	for line := range strings.Lines(escapes().ReplaceAllString(output, "")) {
		line = strings.TrimRight(timestamp().ReplaceAllString(line, ""), " \t\r\n")
		line = line[strings.LastIndex(line, "\r")+1:]
		if rest, isError := strings.CutPrefix(line, "##[error]"); isError {
			line = "Error: " + rest
		}
		if line = strings.TrimPrefix(line, "##[group]"); line != "" && line != "##[endgroup]" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
