import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository } from "./rig";

const read = (path: string) => readFileSync(join(repository, path), "utf8");
const manifest = JSON.parse(read("editors/vscode/package.json")) as { contributes: { configuration: { properties: Record<string, { scope?: string }> } } };
const settings = manifest.contributes.configuration.properties;

test("a workspace can choose neither the program nor the gateway", () => {
  const openToWorkspaces = Object.keys(settings).filter((name) => settings[name]?.scope !== "machine");
  assert.deepEqual(openToWorkspaces, ["coordigent.oldMailMinutes", "coordigent.notify"]);
});

test("the manual has every setting", () => {
  assert.deepEqual(Object.keys(settings).filter((name) => !read("docs/vscode.md").includes(`| \`${name}\``)), []);
});
