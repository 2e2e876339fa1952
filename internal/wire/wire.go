// Package wire has the parts of the HTTP API that are no part of the Go API: the
// bodies that package client builds or reads for itself, and how a token is sent.
package wire

// Decision is a person's answer to a request.
type Decision struct {
	Decision string `json:"decision" enum:"approve,deny"`
	Note     string `json:"note,omitempty"`
}

// Cancellation says why a request is withdrawn.
type Cancellation struct {
	Note string `json:"note,omitempty"`
}

// Allowing is the note of an approval for a session.
type Allowing struct {
	Note string `json:"note,omitempty"`
}

// Question is what to ask, and of whom.
type Question struct {
	Target  string `json:"target" doc:"An agent, or project/SLUG for the resident of that project's folder"`
	Message string `json:"message"`
	Timeout string `json:"timeout,omitempty" doc:"How long the answer may take. Default: 5m; at most 10m"`
}

// Delivery names messages that their recipient now has.
type Delivery struct {
	MessageIDs []string `json:"message_ids" maxItems:"1000" nullable:"false"`
}

// FileRelease names what the calling agent gives up.
type FileRelease struct {
	Paths []string `json:"paths" minItems:"1" maxItems:"100" nullable:"false" doc:"Its claims on these and within them end; ** is all"`
}

// TaskLine is what an agent says that it is working on.
type TaskLine struct {
	Task string `json:"task" maxLength:"200" doc:"One line, which everybody on the gateway can see"`
}

// CandidateDir names a folder on the gateway's machine.
type CandidateDir struct {
	Dir string `json:"dir" maxLength:"4096" doc:"An absolute path within the discovery's folders"`
}

// CandidateApproval names a candidate, and may say how it was listed.
type CandidateApproval struct {
	CandidateDir

	Digest string `json:"digest,omitempty" maxLength:"64" doc:"The candidate's, as it was listed. If it has another now, nothing is registered"`
}

// BackupFile names a file in the gateway's own COORD_HOME.
type BackupFile struct {
	Name string `json:"name" maxLength:"100" doc:"An empty file whose name starts with backup-"`
}

// Hosting says what runs a resident, as in client.NewAgent.
type Hosting struct {
	Client string `json:"client" minLength:"1" maxLength:"64"`
}

// Offer is work that waits for one of the caller's agents.
type Offer struct {
	AgentID  string `json:"agent_id"`
	Question string `json:"question,omitempty" doc:"The id of a question's run. Without one, it is the agent's next turn"`
}

// Offers is all the work that waits.
type Offers struct {
	Items   []Offer `json:"items" nullable:"false"`
	Version string  `json:"version" doc:"Changes when the work does"`
}

// Claim takes up an Offer.
type Claim struct {
	Offer

	Secret string `json:"secret" maxLength:"200" doc:"Random. It is the run's token for as long as the run lasts; a repeat returns the same run"`
}

// RunState is where a run stands.
type RunState struct {
	Status string `json:"status" doc:"running, done, parked or failed"`
	Error  string `json:"error,omitempty"`
}

// RunResult is how a run ended.
type RunResult struct {
	Answer string `json:"answer,omitempty" doc:"Its last words"`
	Error  string `json:"error,omitempty" doc:"Why it failed, in one line"`
	Output string `json:"output,omitempty" doc:"More on that, for its owner alone"`
	CutOff bool   `json:"cut_off,omitempty" doc:"It was stopped from outside"`
}
