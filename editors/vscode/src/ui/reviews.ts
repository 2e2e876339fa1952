import * as vscode from "vscode";
import { decide } from "../core/decide";
import type { Follower } from "../core/follower";
import { reviewPage, standing } from "../core/review";
import { label, messageOf, prose } from "../core/text";
import type { Approval, Decision } from "../core/wire";

/** The open review pages. An approval can be given nowhere else. */
export class Reviews {
  readonly #open = new Map<string, Review>();

  constructor(
    private readonly follower: Follower,
    private readonly root: vscode.Uri,
  ) {
    follower.on("request", (request) => this.#open.get(request.id)?.update(request));
    follower.on("state", () => this.#open.forEach((review) => review.followState()));
  }

  show(request: Approval): void {
    const existing = this.#open.get(request.id);
    if (existing) {
      existing.panel.reveal();
      return;
    }
    const review = new Review(this.follower, this.root, request);
    this.#open.set(request.id, review);
    review.panel.onDidDispose(() => this.#open.delete(request.id));
  }
}

/**
 * One request's page, for good. It stays open once decided: if it closed, the second
 * half of a double click could land on the button of the page behind it.
 */
class Review {
  readonly panel: vscode.WebviewPanel;
  #latest: Approval;
  #problem = "";
  #deciding = false;
  #closed = false;
  #wasLive = false;

  constructor(
    private readonly follower: Follower,
    root: vscode.Uri,
    private readonly shown: Approval,
  ) {
    this.#latest = shown;
    this.panel = vscode.window.createWebviewPanel("coordigent.review", label(`${shown.id}: ${shown.title}`, 40), vscode.ViewColumn.Active, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      retainContextWhenHidden: true,
      localResourceRoots: [root],
    });
    const { webview } = this.panel;
    const asset = (path: string) => webview.asWebviewUri(vscode.Uri.joinPath(root, path)).toString();
    webview.html = reviewPage(shown, { source: webview.cspSource, script: asset("out/webview/review.js"), style: asset("media/review.css") });
    webview.onDidReceiveMessage((message: "ready" | Decision) => (message === "ready" ? this.followState() : this.#decide(message)));
    this.panel.onDidDispose(() => (this.#closed = true));
  }

  update(request: Approval): void {
    if (request.revision >= this.#latest.revision) {
      this.#latest = request;
    }
    this.#draw();
  }

  /** Reads the request again after each gap in the stream, in which it may have ended. */
  followState(): void {
    const { state } = this.follower;
    if (state.kind === "live" && !this.#wasLive) {
      state.api.approval(this.shown.id).then(
        (request) => this.update(request),
        (error: unknown) => this.#report(messageOf(error)),
      );
    }
    this.#wasLive = state.kind === "live";
    this.#draw();
  }

  async #decide(decision: Decision): Promise<void> {
    const { state } = this.follower;
    if (this.#deciding) {
      return;
    }
    if (state.kind !== "live") {
      this.#report("The gateway is not connected, so nothing was decided.");
      return;
    }
    this.#deciding = true;
    this.#report("");
    try {
      const outcome = await decide(state.api, state.me.person, this.shown, decision);
      this.update(outcome.request);
      this.#report(outcome.counted ? "" : outcome.text);
    } catch (error) {
      this.#report(messageOf(error));
    } finally {
      this.#deciding = false;
      this.#draw();
    }
  }

  #report(problem: string): void {
    this.#problem = prose(problem);
    if (this.#closed && problem) {
      void vscode.window.showWarningMessage(label(problem, 1000));
    }
    this.#draw();
  }

  #draw(): void {
    if (!this.#closed) {
      const { open, text } = standing(this.#latest, this.follower.state);
      void this.panel.webview.postMessage({ open: open && !this.#deciding, text, problem: this.#problem });
    }
  }
}
