import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Api, Refusal, Unavailable } from "./api";
import type { Connection } from "./connection";
import { messageOf } from "./text";
import type { Agent, Approval, GatewayEvent, Identity } from "./wire";

/** What the gateway holds for this person now. */
export interface Live {
  kind: "live";
  api: Api;
  me: Identity;
  agents: Map<string, Agent>;
  pending: Map<string, Approval>;
}

/** Reports whether a request is pending, and this person may vote on it and has not. */
export function awaits(request: Approval | undefined, live: Live): boolean {
  return request?.awaiting.includes(live.me.person) ?? false;
}

/** Without a stream there are no lists: an old one would pass for the present. */
export type State = Live | { kind: "connecting" } | { kind: "offline" | "signed-out"; advice: string };

export interface Pace {
  firstRetryMs: number;
  slowestRetryMs: number;
  /** Must be longer than the pause between the gateway's keep-alive lines. */
  silenceMs: number;
}

const usualPace: Pace = { firstRetryMs: 500, slowestRetryMs: 10_000, silenceMs: 50_000 };

/** Past this many, one list is cheaper than a call for each agent. */
const mostSingleReads = 10;

interface Signals {
  state: [];
  /** A request has changed. It is new if it has just come to await this person, as it also can by escalation. */
  request: [request: Approval, isNew: boolean];
}

/** Keeps a State in step with the event stream, and reconnects until it is stopped. */
export class Follower extends EventEmitter<Signals> {
  #state: State = { kind: "connecting" };
  #run = new AbortController();

  /** find is asked before every attempt, so that a new login or address is picked up. */
  constructor(
    private readonly find: () => Promise<Connection>,
    private readonly pace = usualPace,
  ) {
    super();
  }

  get state(): State {
    return this.#state;
  }

  /** Starts afresh, also if it is running. */
  start(): void {
    this.stop();
    this.#run = new AbortController();
    this.#publish({ kind: "connecting" }, this.#run.signal);
    void this.#keepFollowing(this.#run.signal);
  }

  stop(): void {
    this.#run.abort();
  }

  async #keepFollowing(stop: AbortSignal): Promise<void> {
    let pause = this.pace.firstRetryMs;
    while (!stop.aborted) {
      try {
        await this.#follow(await this.find(), stop);
      } catch (error) {
        pause = this.#state.kind === "live" ? this.pace.firstRetryMs : Math.min(2 * pause, this.pace.slowestRetryMs);
        this.#publish(trouble(error), stop);
      }
      await sleep(pause, undefined, { signal: stop }).catch(() => {});
    }
  }

  // The lists are read after the stream has opened, so no change falls between them.
  async #follow(connection: Connection, stop: AbortSignal): Promise<void> {
    const api = new Api(connection);
    let live: Live | undefined;
    for await (const batch of api.events(stop, this.pace.silenceMs)) {
      live ??= await load(api);
      await this.#apply(live, batch, stop);
      this.#publish(live, stop);
    }
  }

  async #apply(live: Live, batch: GatewayEvent[], stop: AbortSignal): Promise<void> {
    // A message or a request changes an agent's count and state with no event of the agent's.
    const touched = new Set<string>();
    for (const { agent, approval, message } of batch) {
      if (agent) {
        keepAgent(live, agent);
      }
      if (approval && !stop.aborted) {
        const isNew = awaits(approval, live) && !awaits(live.pending.get(approval.id), live);
        keep(live.pending, approval, approval.status === "pending");
        touched.add(approval.agent_id);
        this.emit("request", approval, isNew);
      }
      message?.to.forEach(({ id }) => touched.add(id));
    }
    const ids = [...touched].filter((id) => live.agents.has(id));
    if (ids.length > mostSingleReads || batch.some(({ type }) => type === "mesh.changed")) {
      live.agents = byId(await live.api.agents());
    } else {
      (await Promise.all(ids.map((id) => live.api.agent(id)))).forEach((agent) => keepAgent(live, agent));
    }
  }

  #publish(state: State, stop: AbortSignal): void {
    if (!stop.aborted) {
      this.#state = state;
      this.emit("state");
    }
  }
}

async function load(api: Api): Promise<Live> {
  const [me, agents, pending] = await Promise.all([api.me(), api.agents(), api.pending()]);
  return { kind: "live", api, me, agents: byId(agents), pending: byId(pending) };
}

function byId<T extends { id: string }>(list: T[]): Map<string, T> {
  return new Map(list.map((item) => [item.id, item]));
}

function keepAgent(live: Live, agent: Agent): void {
  keep(live.agents, agent, agent.state !== "ended");
}

function keep<T extends { id: string }>(all: Map<string, T>, item: T, wanted: boolean): void {
  if (wanted) {
    all.set(item.id, item);
  } else {
    all.delete(item.id);
  }
}

function trouble(error: unknown): State {
  if (error instanceof Unavailable) {
    return { kind: "offline", advice: `${error.message} Start it with "coord serve", or join your team's with "coord login".` };
  }
  if (error instanceof Refusal && (error.status === 401 || error.status === 403)) {
    return { kind: "signed-out", advice: `You are not signed in. Run "coord login" in a terminal. The gateway says: ${error.message}` };
  }
  return { kind: "offline", advice: messageOf(error) };
}
