// A real gateway, from the coord that `make test-vscode` builds, in a scratch folder.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Api } from "../src/core/api";
import { type Connection, findConnection } from "../src/core/connection";
import { Follower, type Live } from "../src/core/follower";
import type { Approval } from "../src/core/wire";

export const repository = resolve(__dirname, "../../../..");
export const coord = resolve(__dirname, "../coord");

/** Waits until look gives something, and returns that. */
export async function until<T>(what: string, look: () => T | Promise<T>): Promise<Exclude<NonNullable<T>, false>> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const found = await look();
    if (found) {
      return found as Exclude<NonNullable<T>, false>;
    }
  }
  throw new Error(`gave up waiting until ${what}`);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export class Process {
  output = "";
  readonly status: Promise<number | null>;

  constructor(readonly child: ChildProcess) {
    child.stdout?.on("data", (data) => (this.output += data));
    child.stderr?.on("data", (data) => (this.output += data));
    this.status = once(child, "close").then(([code]) => code as number | null);
  }

  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    this.child.kill(signal);
    await this.status;
  }
}

/** A user's machine. Its config.env names a free port, so nothing reaches a gateway at the usual one. */
export class Machine {
  readonly dir = mkdtempSync(join(tmpdir(), "coord-vscode-"));
  readonly home = join(this.dir, "coord");
  readonly env = { PATH: process.env["PATH"], HOME: this.dir, COORD_HOME: this.home };
  readonly url: string;
  readonly #undo: (() => unknown)[] = [() => rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 })];

  static async create(t: TestContext, ...settings: string[]): Promise<Machine> {
    return new Machine(t, await freePort(), settings);
  }

  private constructor(t: TestContext, port: number, settings: string[]) {
    this.url = `http://127.0.0.1:${port}`;
    mkdirSync(this.home, { mode: 0o700 });
    writeFileSync(join(this.home, "config.env"), [`COORD_LISTEN=127.0.0.1:${port}`, ...settings, ""].join("\n"), { mode: 0o600 });
    t.after(async () => {
      for (const undo of this.#undo.reverse()) {
        await undo();
      }
    });
  }

  get token(): string {
    return readFileSync(join(this.home, "token"), "utf8").trim();
  }

  /** Runs undo when the test ends, before whatever was deferred earlier. */
  defer(undo: () => unknown): void {
    this.#undo.push(undo);
  }

  async run(...args: string[]): Promise<string> {
    return (await promisify(execFile)(coord, args, { cwd: this.dir, env: this.env })).stdout.trim();
  }

  start(...args: string[]): Process {
    const started = new Process(spawn(coord, args, { cwd: this.dir, env: this.env }));
    this.defer(() => started.stop());
    return started;
  }

  async serve(): Promise<Process> {
    const gateway = this.start("serve");
    await until("the gateway is ready", () => {
      if (gateway.child.exitCode !== null) {
        throw new Error(`coord serve ended: ${gateway.output}`);
      }
      return fetch(`${this.url}/readyz`).then(({ ok }) => ok, () => false);
    });
    return gateway;
  }

  /** Adds a person to this machine's gateway, and logs them in on a machine of their own. */
  async invite(t: TestContext, person: string): Promise<Machine> {
    await this.run("people", "add", person);
    const theirs = await Machine.create(t);
    const login = theirs.start("login", this.url, "--token", "-");
    login.child.stdin?.end(await this.run("token", "--person", person));
    if ((await login.status) !== 0) {
      throw new Error(`coord login failed: ${login.output}`);
    }
    return theirs;
  }

  async request(...args: string[]): Promise<Approval> {
    return JSON.parse(await this.run("approval", "request", "--json", ...args)) as Approval;
  }

  /** Calls the gateway as its admin, for what has no command. */
  async post<T>(path: string, body: object): Promise<T> {
    const response = await fetch(this.url + path, { method: "POST", headers: { Authorization: `Bearer ${this.token}` }, body: JSON.stringify(body) });
    if (!response.ok) {
      throw new Error(`POST ${path}: ${await response.text()}`);
    }
    return (await response.json()) as T;
  }

  find(env: NodeJS.ProcessEnv = {}): Promise<Connection> {
    return findConnection({ path: coord, home: "" }, { ...this.env, ...env });
  }

  async api(): Promise<Api> {
    return new Api(await this.find());
  }

  follow(): Follower {
    const follower = new Follower(() => this.find(), { firstRetryMs: 50, slowestRetryMs: 200, silenceMs: 60_000 });
    this.defer(() => follower.stop());
    follower.start();
    return follower;
  }
}

export function live(follower: Follower): Promise<Live> {
  return until("it is connected", () => follower.state.kind === "live" && follower.state);
}
