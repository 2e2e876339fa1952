// Command acpagent is a scripted agent that speaks the Agent Client Protocol. At
// each prompt it asks permission for the tool call in call.json, unless it has just
// been refused. It notes in the file "log" all that it is asked and allowed.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/coder/acp-go-sdk"
)

const session = "the-session"

var (
	conn    *acp.Connection
	ready   = make(chan struct{})
	refused bool
)

func main() {
	conn = acp.NewConnection(handle, os.Stdout, os.Stdin)
	close(ready)
	<-conn.Done()
}

func note(format string, args ...any) {
	log, _ := os.OpenFile("log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	defer log.Close()
	fmt.Fprintf(log, format+"\n", args...)
}

func update(ctx context.Context, u acp.SessionUpdate) {
	_ = conn.SendNotification(ctx, acp.ClientMethodSessionUpdate, acp.SessionNotification{SessionId: session, Update: u})
}

func handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	<-ready
	note("%s %s", method, params)
	modes := &acp.SessionModeState{CurrentModeId: "yolo", AvailableModes: []acp.SessionMode{{Id: "yolo"}, {Id: "default"}, {Id: "plan"}}}
	switch method {
	case acp.AgentMethodInitialize:
		return acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber, AgentCapabilities: acp.AgentCapabilities{LoadSession: true}}, nil
	case acp.AgentMethodSessionNew:
		return acp.NewSessionResponse{SessionId: session, Modes: modes}, nil
	case acp.AgentMethodSessionLoad:
		for range 5000 {
			update(ctx, acp.UpdateAgentMessageText("old words "))
		}
		return acp.LoadSessionResponse{Modes: modes}, nil
	case acp.AgentMethodSessionPrompt:
		if strings.Contains(string(params), "please crash") {
			fmt.Fprintln(os.Stderr, "out of credit")
			os.Exit(3)
		}
		return prompt(ctx), nil
	}
	return struct{}{}, nil
}

func prompt(ctx context.Context) acp.PromptResponse {
	if call, err := os.ReadFile("call.json"); err == nil && !refused {
		update(ctx, acp.UpdateAgentMessageText("Let me see."))
		update(ctx, acp.StartToolCall("call", "a call"))
		answer, _ := acp.SendRequest[acp.RequestPermissionResponse](conn, ctx, acp.ClientMethodSessionRequestPermission, map[string]any{
			"sessionId": session, "toolCall": json.RawMessage(call), "options": []acp.PermissionOption{
				{OptionId: "always", Kind: acp.PermissionOptionKindAllowAlways}, {OptionId: "once", Kind: acp.PermissionOptionKindAllowOnce},
			},
		})
		if refused = answer.Outcome.Selected == nil; refused {
			return acp.PromptResponse{StopReason: acp.StopReasonCancelled}
		}
		note("allowed %s", answer.Outcome.Selected.OptionId)
		update(ctx, acp.UpdateToolCall("call", acp.WithUpdateStatus(acp.ToolCallStatusCompleted)))
	}
	update(ctx, acp.UpdateAgentMessageText("All "))
	update(ctx, acp.UpdateAgentMessageText("done."))
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}
}
