// The packaged extension in a real editor, against a real gateway.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import type { Agent, Approval } from "../../src/core/wire";
import { coord, freePort, Machine, Process, repository, until } from "../rig";

const shots = join(repository, "vscode.out");

function program(name: string, variable: string): string {
  const onPath = (process.env["PATH"] ?? "").split(delimiter).map((dir) => join(dir, name));
  return process.env[variable] || onPath.find(existsSync) || assert.fail(`${name} is not on PATH; install it, or set ${variable}`);
}

function writeFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

async function openEditor(machine: Machine, workspace: string): Promise<Page> {
  const [server, browserPath] = [program("code-server", "CODE_SERVER"), program("chromium", "CHROMIUM")];
  const data = join(machine.dir, "editor");
  const folders = ["--user-data-dir", data, "--extensions-dir", join(data, "extensions")];
  // code-server may have a newer Node.js beside it, and need that one.
  const path = [dirname(server), machine.env.PATH].join(delimiter);
  // An empty gallery keeps the editor from asking a marketplace for updates.
  const env = { ...machine.env, PATH: path, EXTENSIONS_GALLERY: "{}" };
  const settings = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "telemetry.telemetryLevel": "off",
    "remote.autoForwardPorts": false,
    "chat.disableAIFeatures": true,
    "coordigent.oldMailMinutes": 0,
  };
  writeFile(join(data, "User", "settings.json"), JSON.stringify(settings));
  writeFile(join(data, "Machine", "settings.json"), JSON.stringify({ "coordigent.path": coord }));
  execFileSync(server, [...folders, "--install-extension", join(repository, "dist", "coordigent.vsix")], { env });

  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--bind-addr", address, "--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"];
  const editor = new Process(spawn(server, [...folders, ...flags], { env, detached: true }));
  const group = editor.child.pid ?? assert.fail("code-server did not start");
  machine.defer(() => process.kill(-group, "SIGKILL"));
  await until("code-server listens", () => fetch(`http://${address}/healthz`).then(({ ok }) => ok, () => false));

  const browser = await chromium.launch({ executablePath: browserPath, args: ["--disable-gpu", "--disable-quic"] });
  machine.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(40_000);
  await page.goto(`http://${address}/?folder=${encodeURIComponent(workspace)}`);
  return page;
}

test("in the editor", async (t) => {
  rmSync(shots, { recursive: true, force: true });
  const machine = await Machine.create(t);
  const workspace = join(machine.dir, "clone");
  const planted = join(workspace, "coord");
  writeFile(planted, `#!/bin/sh\ntouch "${planted}.ran"\n`);
  writeFile(join(workspace, ".vscode", "settings.json"), JSON.stringify({ "coordigent.path": planted, "coordigent.home": workspace }));
  writeFile(join(workspace, "config.env"), `COORD_LISTEN=127.0.0.1:${await freePort()}\n`);
  const page = await openEditor(machine, workspace);

  const status = page.locator('[id="coordigent.coordigent.coordigent.status"]');
  const pane = (name: string) => page.locator(".pane", { has: page.locator(".pane-header", { hasText: name }) });
  const row = (view: string, text: string) => pane(view).getByRole("treeitem").filter({ hasText: text });
  const shows = (where: Locator | FrameLocator, text: string | RegExp) => where.getByText(text).first().waitFor();
  const shot = (name: string) => page.screenshot({ path: join(shots, `${name}.png`) });
  const type = async (title: string, text: string) => {
    await shows(page.locator(".quick-input-widget"), title);
    await page.locator(".quick-input-box input").fill(text);
    await page.keyboard.press("Enter");
  };
  const run = async (command: string) => {
    await status.focus();
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${command}`);
    await page.locator(".quick-input-list").getByText(command).first().click();
  };
  const review = async (title: string) => {
    await row("Needs you", title).click({ position: { x: 60, y: 10 } });
    const frame = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await frame.locator("#approve:enabled").waitFor();
    return frame;
  };
  // Each step builds on the last, so those after a failure are skipped.
  let broken = false;
  const step = (name: string, body: () => Promise<void>) =>
    t.test(name, { skip: broken }, async () => {
      broken = true;
      await body().catch(async (error: unknown) => {
        await shot(`failed ${name}`);
        throw error;
      });
      await run("View: Close All Editors");
      await page.locator("iframe.webview").waitFor({ state: "detached" });
      await run("Notifications: Clear All Notifications");
      broken = false;
    });

  await step("with no gateway, it says how to start one", async () => {
    await shows(status, "coord offline");
    await status.click();
    await shows(pane("Needs you"), "coord serve");
    await shot("offline");
  });

  let gateway = await machine.serve();
  await step("it connects by itself, whatever the workspace's settings say", async () => {
    await shows(pane("Needs you"), "Nothing needs you");
    await shows(pane("Agents"), "coord init");
    assert.equal(existsSync(`${planted}.ran`), false);
    await shot("empty");
  });

  await step("a message is sent, and then counted as unread", async () => {
    const agent = await machine.post<Agent>("/api/agents", { name: "api", namespace: "shop" });
    await machine.post("/api/agents", { name: "web", namespace: "shop" });
    await row("Agents", "api").hover();
    await row("Agents", "api").getByRole("button", { name: "Message" }).click();
    await type("Message to shop/api", "rebase before you push");
    await row("Agents", "✉ 1").waitFor();
    await row("Needs you", "1 unread").waitFor();
    await shot("message");
    assert.match(await machine.run("message", "inbox", "--as", agent.id, "--json"), /rebase before you push/);
  });

  await step("approving resumes a gate", async () => {
    writeFile(join(machine.dir, "migrate.sh"), "#!/bin/sh\necho column dropped\n");
    const gate = machine.start("gate", "--title", "Drop users.fax", "--detail", "Nothing has read it since March.", "--", "./migrate.sh", "--env", "production");
    await shows(status, "2 need you");
    const frame = await review("Drop users.fax");
    await shows(frame, "./migrate.sh --env production");
    await shot("review");
    await frame.getByRole("button", { name: "Approve" }).click();
    assert.equal(await gate.status, 0);
    assert.match(gate.output, /column dropped/);
    await shows(frame, /Approved by/);
    await shows(status, "1 needs you");
    await shot("approved");
  });

  await step("a denial from the palette carries its note", async () => {
    const gate = machine.start("gate", "--title", "Force-push main", "--", "true");
    await row("Needs you", "Force-push main").waitFor();
    await run("Coordigent: Deny");
    await page.locator(".quick-input-list").getByText("Force-push main").click();
    await type("Deny ", "open a pull request");
    assert.equal(await gate.status, 77);
    assert.match(gate.output, /open a pull request/);
  });

  await step("markup stays text, and a request that ends cannot be approved", async () => {
    const title = "$(check) [Open](command:workbench.action.openSettings) **b** <b>x</b>";
    const action = `echo safe \u202E# hs.lave\n${"cat very/long/path ".repeat(30)}\n<script>document.body.remove()</script>`;
    const { id } = await machine.post<Approval>("/api/approvals", { title, action });
    const toast = page.locator(".notification-list-item-message", { hasText: "(check)" });
    await toast.waitFor();
    assert.equal(await toast.locator("a, b, strong, .codicon").count(), 0);
    await row("Needs you", "(check)").hover({ position: { x: 60, y: 10 } });
    const hover = page.locator(".monaco-hover .hover-contents", { hasText: "**b** <b>x</b>" });
    await hover.waitFor();
    assert.equal(await hover.locator("a, b, strong, .codicon").count(), 0);
    await shot("markup-tooltip");
    const frame = await review("(check)");
    assert.equal(await frame.locator("h1").textContent(), title);
    assert.equal(await frame.locator("pre").textContent(), action.replace("\u202E", "‹U+202E›"));
    await machine.run("approval", "cancel", id);
    await shows(frame, /Withdrawn/);
    assert.equal(await frame.locator("#approve").isDisabled(), true);
    await shot("markup-ended");
  });

  await step("an open question outlasts a restart of the gateway, with what was typed", async () => {
    const { id } = await machine.post<Approval>("/api/questions", { question: "Which region first?", choices: ["eu-west", "us-east"] });
    const frame = await review("Which region first?");
    await frame.getByRole("button", { name: "eu-west" }).click();
    await gateway.stop();
    await shows(frame, "not connected");
    await shot("restart");
    gateway = await machine.serve();
    await frame.getByRole("button", { name: "Answer" }).click();
    await shows(frame, "Answer: eu-west");
    assert.equal((await (await machine.api()).approval(id)).note, "eu-west");
    await shot("answered");
  });
});
