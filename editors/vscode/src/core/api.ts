import { createParser } from "eventsource-parser";
import type { Connection } from "./connection";
import type { Agent, Approval, Decision, GatewayEvent, Identity, Sent } from "./wire";

/** The gateway said no, and nothing changed. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

/** The call got no proper answer. It may have taken effect. */
export class Unavailable extends Error {}

const callTimeoutMs = 15_000;

/** These codes add nothing to "does not answer". Others, such as a certificate's, do. */
const plainlyDown = ["ECONNREFUSED", "ECONNRESET", "UND_ERR_SOCKET"];

/** Calls one gateway as one person. */
export class Api {
  readonly url: string;
  readonly #token: string;

  constructor({ url, token }: Connection) {
    this.url = url;
    this.#token = token;
  }

  me(): Promise<Identity> {
    return this.#call("/api/me");
  }

  agents(): Promise<Agent[]> {
    return this.#list("/api/agents?limit=1000");
  }

  agent(id: string): Promise<Agent> {
    return this.#call(`/api/agents/${encodeURIComponent(id)}`);
  }

  pending(): Promise<Approval[]> {
    return this.#list("/api/approvals?status=pending&limit=1000");
  }

  approval(id: string): Promise<Approval> {
    return this.#call(`/api/approvals/${encodeURIComponent(id)}`);
  }

  decide(id: string, decision: Decision): Promise<Approval> {
    return this.#call(`/api/approvals/${encodeURIComponent(id)}/decision`, { method: "POST", body: JSON.stringify(decision) });
  }

  /** Sends a message once, however often it is called with the same key. */
  send(to: string, text: string, key: string): Promise<Sent> {
    return this.#call("/api/messages", { method: "POST", body: JSON.stringify({ to, text }), headers: { "Idempotency-Key": key } });
  }

  /**
   * Yields the events from now on, in batches as they arrive, and ends only by throwing.
   * A stream that is silent for silenceMs is taken for dead, as after a laptop's sleep.
   */
  async *events(stop: AbortSignal, silenceMs: number): AsyncGenerator<GatewayEvent[], never> {
    const hangUp = new AbortController();
    const abort = () => hangUp.abort();
    const watchdog = setTimeout(abort, silenceMs);
    stop.addEventListener("abort", abort);
    try {
      stop.throwIfAborted();
      const response = await this.#fetch("/api/events", { signal: hangUp.signal });
      const batch: GatewayEvent[] = [];
      const parser = createParser({ onEvent: ({ data }) => batch.push(JSON.parse(data) as GatewayEvent) });
      for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        watchdog.refresh();
        parser.feed(text);
        if (batch.length > 0) {
          yield batch.splice(0);
        }
      }
      throw this.#silence();
    } catch (error) {
      throw this.#known(error);
    } finally {
      clearTimeout(watchdog);
      stop.removeEventListener("abort", abort);
      abort();
    }
  }

  async #list<T>(path: string): Promise<T[]> {
    const all: T[] = [];
    let cursor = "";
    do {
      const page = await this.#call<{ items: T[]; next: string }>(`${path}&cursor=${encodeURIComponent(cursor)}`);
      all.push(...page.items);
      cursor = page.next;
    } while (cursor);
    return all;
  }

  async #call<T>(path: string, request: Request = {}): Promise<T> {
    try {
      const response = await this.#fetch(path, { ...request, signal: AbortSignal.timeout(callTimeoutMs) });
      return (await response.json()) as T;
    } catch (error) {
      throw this.#known(error);
    }
  }

  async #fetch(path: string, request: Request): Promise<Response> {
    const response = await fetch(this.url + path, {
      ...request,
      headers: { ...request.headers, Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" },
      redirect: "manual", // a redirected POST becomes a GET, whose answer would pass for success
    });
    if (response.ok) {
      return response;
    }
    const { code, detail } = (await response.json().catch(() => ({}))) as { code?: string; detail?: string };
    if (!code || !detail) {
      throw new Unavailable(`${this.url} answered with status ${response.status}, and not as a gateway does.`);
    }
    throw response.status >= 500 ? new Unavailable(detail) : new Refusal(response.status, code, detail);
  }

  /** Of fetch's own errors only the code is kept, since their text can quote a header. */
  #known(error: unknown): Error {
    if (error instanceof Refusal || error instanceof Unavailable) {
      return error;
    }
    const code = (error as { cause?: { code?: string } } | undefined)?.cause?.code ?? "";
    return this.#silence(plainlyDown.includes(code) ? "" : code);
  }

  #silence(code?: string): Unavailable {
    return new Unavailable(`The gateway at ${this.url} does not answer${code ? ` (${code})` : ""}.`);
  }
}

type Request = Pick<RequestInit, "method" | "body" | "signal"> & { headers?: Record<string, string> };
