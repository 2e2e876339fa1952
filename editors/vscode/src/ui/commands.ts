import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { decide } from "../core/decide";
import type { Follower, Live } from "../core/follower";
import { type Overview, readOnlyAdvice, type Row } from "../core/overview";
import { label, messageOf } from "../core/text";
import type { Approval } from "../core/wire";
import type { Reviews } from "./reviews";

/** What a command is run on. From the palette there is none, and the user picks. */
type Target = Pick<Row, "id"> | undefined;

export class Commands {
  constructor(
    private readonly follower: Follower,
    private readonly reviews: Reviews,
    private readonly overview: () => Overview,
  ) {}

  register(): vscode.Disposable {
    const command = (name: string, run: (target: Target) => Promise<void> | void) =>
      vscode.commands.registerCommand(`coordigent.${name}`, async (target: Target) => {
        try {
          await run(target);
        } catch (error) {
          void vscode.window.showErrorMessage(notice(messageOf(error)));
        }
      });
    return vscode.Disposable.from(
      command("approve", (target) => this.#review(target)),
      command("deny", (target) => this.#deny(target)),
      command("message", (target) => this.#message(target)),
      command("reconnect", () => this.follower.start()),
    );
  }

  /** Offers to review a request that has just arrived. */
  async announce(request: Approval): Promise<void> {
    if (await vscode.window.showInformationMessage(label(`${request.agent} asks: ${request.title}`), "Review")) {
      await vscode.commands.executeCommand("coordigent.approve", { id: request.id });
    }
  }

  async #review(target: Target): Promise<void> {
    const request = await this.#request(target, "Which request do you want to review?");
    if (request) {
      this.reviews.show(request);
    }
  }

  async #deny(target: Target): Promise<void> {
    if (!this.#live().me.may_decide) {
      throw new Error(readOnlyAdvice);
    }
    const request = await this.#request(target, "Which request do you want to deny?");
    if (!request) {
      return;
    }
    const box = { title: label(`Deny ${request.id}: ${request.title}`, 80), placeHolder: "A note to the agent (optional)" };
    await submit(box, async (note) => {
      const { api, me } = this.#live();
      const { counted, text } = await decide(api, me.person, request, { decision: "deny", note });
      void (counted ? vscode.window.showInformationMessage(notice(`${request.title}: ${text}`)) : vscode.window.showWarningMessage(notice(text)));
    });
  }

  async #message(target: Target): Promise<void> {
    const { api } = this.#live();
    const id = (target ?? (await pick(this.overview().agents.rows, "Which agent do you want to write to?", "No agent is running.")))?.id;
    if (!id) {
      return;
    }
    const agent = await api.agent(id);
    const name = `${agent.namespace}/${agent.name}`;
    let attempt = { text: "", key: "" };
    await submit({ title: label(`Message to ${name}`), placeHolder: "What should it know?" }, async (text) => {
      if (!text.trim()) {
        throw new Error("The message is empty.");
      }
      // The same text again is a retry, and must not arrive twice.
      attempt = text === attempt.text ? attempt : { text, key: randomUUID() };
      const sent = await this.#live().api.send(agent.id, text, attempt.key);
      void vscode.window.showInformationMessage(notice(`Queued for ${name}. ${sent.note ?? ""}`));
    });
  }

  async #request(target: Target, question: string): Promise<Approval | undefined> {
    const { api } = this.#live();
    const requests = this.overview().needs.rows.filter(({ kind }) => kind === "request");
    const chosen = target ?? (await pick(requests, question, "No request is waiting for you."));
    return chosen && api.approval(chosen.id);
  }

  #live(): Live {
    const { state } = this.follower;
    if (state.kind !== "live") {
      throw new Error(state.kind === "connecting" ? "Coordigent is still connecting. Try again in a moment." : state.advice);
    }
    return state;
  }
}

function notice(text: string): string {
  return label(text, 1000);
}

async function pick(rows: Row[], placeHolder: string, ifNone: string): Promise<Target> {
  if (rows.length === 0) {
    void vscode.window.showInformationMessage(ifNone);
    return undefined;
  }
  const items = rows.map(({ id, label, description, icon }) => ({ id, label, description, iconPath: new vscode.ThemeIcon(icon) }));
  return vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
}

/** Asks for a line and acts on it. If that fails it asks again, with the cause and what was typed. */
async function submit(box: { title: string; placeHolder: string }, act: (text: string) => Promise<void>): Promise<void> {
  let options: vscode.InputBoxOptions = { ...box, ignoreFocusOut: true };
  for (;;) {
    const text = await vscode.window.showInputBox(options);
    if (text === undefined) {
      return;
    }
    try {
      return await act(text);
    } catch (error) {
      options = { ...options, value: text, prompt: notice(messageOf(error)) };
    }
  }
}
