import { awaits, type Live, type State } from "./follower";
import { count, label, span } from "./text";
import type { Agent, Approval } from "./wire";

/** A line of a view. Its texts are safe to hand to VS Code. */
export interface Row {
  kind: "request" | "agent";
  /** The gateway's id. Commands act on it, and never on a position. */
  id: string;
  icon: string;
  label: string;
  description: string;
  tooltip: string;
}

export interface View {
  rows: Row[];
  /** Shown above the rows; empty for none. */
  message: string;
}

/** All that the two views and the status bar show. */
export interface Overview {
  needs: View;
  agents: View;
  status: { text: string; tooltip: string };
}

export function overview(state: State, now: number, oldMailMs: number): Overview {
  if (state.kind !== "live") {
    const message = state.kind === "connecting" ? "Connecting to the gateway…" : label(state.advice, 1000);
    const text = { connecting: "$(sync~spin) coord", offline: "$(debug-disconnect) coord offline", "signed-out": "$(key) coord signed out" };
    return { needs: { rows: [], message }, agents: { rows: [], message: "" }, status: { text: text[state.kind], tooltip: message } };
  }
  const agents = [...state.agents.values()].sort((a, b) => a.namespace.localeCompare(b.namespace) || a.name.localeCompare(b.name));
  const requests = requestsFor(state).map((request) => requestRow(request, now));
  const stalled = agents.filter((agent) => hasOldMail(agent, now, oldMailMs)).map((agent) => oldMailRow(agent, now));
  const needs = [...requests, ...stalled];
  return {
    needs: { rows: needs, message: needsMessage(state, requests.length, needs.length) },
    agents: {
      rows: agents.map(agentRow),
      message: agents.length > 0 ? "" : 'No agent is running. Run "coord init" in a repository, then start your coding client there.',
    },
    status: {
      text: needs.length > 0 ? `$(bell-dot) ${needs.length} ${needs.length === 1 ? "needs" : "need"} you` : `$(hubot) ${count(agents.length, "agent")}`,
      tooltip: label(`Coordigent: ${count(requests.length, "request")}, ${count(stalled.length, "idle agent")} with old mail. You are ${state.me.person} at ${state.api.url}`),
    },
  };
}

/** Oldest first, so that a new request never moves a row from under the pointer. */
function requestsFor(live: Live): Approval[] {
  return [...live.pending.values()]
    .filter((request) => awaits(request, live))
    .sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at) || a.id.localeCompare(b.id));
}

/** A job is left out, since it has no session that a person could prompt. */
function hasOldMail(agent: Agent, now: number, oldMailMs: number): boolean {
  return agent.state === "idle" && agent.kind !== "job" && agent.waiting > 0 && mailAge(agent, now) >= oldMailMs;
}

function mailAge(agent: Agent, now: number): number {
  return agent.waiting_since ? Math.max(0, now - Date.parse(agent.waiting_since)) : 0;
}

function needsMessage(live: Live, requests: number, all: number): string {
  if (requests > 0 && !live.me.may_decide) {
    return readOnlyAdvice;
  }
  if (all > 0) {
    return "";
  }
  return live.pending.size > 0
    ? `Nothing needs you. Others have ${count(live.pending.size, "request")} to decide.`
    : 'Nothing needs you. Requests appear here as they are made; try "coord gate -- echo hello" in a terminal.';
}

export const readOnlyAdvice = 'You cannot decide from here. Answer in chat, or run "coord login" if you have logged out.';

function requestRow(request: Approval, now: number): Row {
  const left = `${span(Date.parse(request.expires_at) - now)} left`;
  return {
    kind: "request",
    id: request.id,
    icon: request.question ? "question" : "shield",
    label: label(request.title),
    description: joined(request.agent, left, request.tally),
    tooltip: lines(request.title, `From ${request.namespace}/${request.agent}`, `Request ${request.id}, ${left}`, "Click to read all of it."),
  };
}

function oldMailRow(agent: Agent, now: number): Row {
  return {
    ...agentRow(agent),
    icon: "mail",
    description: joined(`✉ ${agent.waiting} unread for ${span(mailAge(agent, now))}`, stateOf(agent), agent.namespace),
    tooltip: lines(`${agent.namespace}/${agent.name} is not picking up its mail.`, remedy(agent), agent.dir),
  };
}

function remedy(agent: Agent): string {
  if (agent.paused) {
    return `It is paused; run "coord resume ${agent.short_id}".`;
  }
  return agent.kind === "session" ? "Give it a prompt in its own window." : 'Run "coord doctor" to see whether anything wakes it.';
}

const stateIcons: Record<string, string> = { working: "play-circle", waiting: "watch", paused: "debug-pause" };

function agentRow(agent: Agent): Row {
  return {
    kind: "agent",
    id: agent.id,
    icon: stateIcons[stateOf(agent)] ?? "circle-large-outline",
    label: label(agent.name),
    description: joined(agent.waiting > 0 ? `✉ ${agent.waiting}` : "", stateOf(agent), agent.namespace, agent.task),
    tooltip: lines(
      `${agent.namespace}/${agent.name} (${agent.short_id}), ${agent.owner}'s ${agent.kind}`,
      agent.task,
      agent.waiting > 0 ? count(agent.waiting, "unread message") : "",
      agent.branch && `On ${agent.branch}`,
      agent.dir,
    ),
  };
}

function stateOf(agent: Agent): string {
  return agent.paused ? "paused" : agent.state;
}

function joined(...parts: (string | undefined)[]): string {
  return label(parts.filter(Boolean).join(" · "));
}

function lines(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => (part ? [label(part)] : [])).join("\n");
}
