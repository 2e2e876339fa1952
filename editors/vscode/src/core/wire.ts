// The parts of the gateway's JSON that the extension reads. /openapi.json has the rest.

export interface Identity {
  person: string;
  may_decide: boolean;
}

export interface Agent {
  id: string;
  short_id: string;
  name: string;
  namespace: string;
  kind: string;
  state: string;
  owner: string;
  paused?: boolean;
  client?: string;
  branch?: string;
  task?: string;
  dir?: string;
  waiting: number;
  waiting_since?: string;
}

export interface Approval {
  id: string;
  status: "pending" | "approved" | "denied" | "expired" | "cancelled";
  revision: number;
  agent: string;
  agent_id: string;
  namespace: string;
  owner: string;
  title: string;
  detail?: string;
  action?: string;
  dir?: string;
  scripts?: { path: string; sha256: string }[];
  question?: boolean;
  choices?: string[];
  rule?: string;
  awaiting: string[];
  votes: { by: string }[];
  created_at: string;
  expires_at: string;
  decided_by: string;
  note: string;
  asked_of: string;
  tally?: string;
  ending?: string;
  progress?: string;
}

export interface Decision {
  decision: "approve" | "deny";
  note: string;
}

export interface Sent {
  to: string[];
  note?: string;
}

export interface GatewayEvent {
  type: string;
  agent?: Agent;
  approval?: Approval;
  message?: { to: { id: string; kind: string }[] };
}
