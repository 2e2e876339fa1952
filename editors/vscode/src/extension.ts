import * as vscode from "vscode";
import { findConnection } from "./core/connection";
import { Follower } from "./core/follower";
import { overview } from "./core/overview";
import { Commands } from "./ui/commands";
import { Reviews } from "./ui/reviews";
import { Views } from "./ui/views";

/** Deadlines near and mail ages with no event, so the views are redrawn. It calls nothing. */
const clockMs = 15_000;

export function activate(context: vscode.ExtensionContext): void {
  const settings = () => vscode.workspace.getConfiguration("coordigent");
  // Both settings have machine scope, so VS Code ignores a workspace's values for them.
  const follower = new Follower(() => findConnection({ path: settings().get("path", ""), home: settings().get("home", "") }, process.env));
  const current = () => overview(follower.state, Date.now(), settings().get("oldMailMinutes", 5) * 60_000);
  const views = new Views();
  const commands = new Commands(follower, new Reviews(follower, context.extensionUri), current);

  const draw = () => {
    const { kind } = follower.state;
    views.draw(current());
    void vscode.commands.executeCommand("setContext", "coordigent.offline", kind === "offline" || kind === "signed-out");
  };
  const clock = setInterval(draw, clockMs);
  follower.on("state", draw);
  follower.on("request", (request, isNew) => {
    if (isNew && settings().get("notify", true)) {
      void commands.announce(request);
    }
  });

  context.subscriptions.push(
    { dispose: () => follower.stop() },
    { dispose: () => clearInterval(clock) },
    views,
    commands.register(),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("coordigent.path") || change.affectsConfiguration("coordigent.home")) {
        follower.start();
      } else if (change.affectsConfiguration("coordigent")) {
        draw();
      }
    }),
  );
  follower.start();
}
