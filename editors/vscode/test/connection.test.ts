import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findConnection } from "../src/core/connection";
import { coord, Machine } from "./rig";

test("it finds the gateway and the token that coord would use", async (t) => {
  const machine = await Machine.create(t);
  await machine.serve();
  const local = { url: machine.url, token: machine.token };
  assert.deepEqual(await machine.find(), local);
  assert.deepEqual(await machine.find({ COORD_URL: `${machine.url}/`, COORD_TOKEN: "given" }), { url: machine.url, token: "given" });

  const bob = await machine.invite(t, "bob");
  assert.equal((await (await bob.api()).me()).person, "bob");
  assert.deepEqual(await findConnection({ path: coord, home: machine.home }, bob.env), local, "coordigent.home outranks COORD_HOME");
});

test("an agent's shell gets no token, and nor does another machine", async (t) => {
  const machine = await Machine.create(t, "COORD_ADMIN_TOKEN=the-token-of-the-admin-0123456789");
  await assert.rejects(machine.find({ COORD_AGENT: "api" }), /your own terminal/);
  await assert.rejects(machine.find({ GEMINI_CLI: "1" }), /your own terminal/);
  await assert.rejects(machine.find({ COORD_URL: "https://gateway.invalid" }), /must not get this one's token/);
});

test("a wrong setting is named, and no output is quoted", async (t) => {
  const machine = await Machine.create(t);
  const find = (path: string, home = "") => findConnection({ path, home }, machine.env);
  const script = (name: string, body: string) => {
    writeFileSync(join(machine.dir, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    return join(machine.dir, name);
  };
  await assert.rejects(find(join(machine.dir, "missing")), /not found.*coordigent\.path/);
  await assert.rejects(find("./coord"), /coordigent\.path must be a full path/);
  await assert.rejects(find(coord, ".coord"), /coordigent\.home must be a full path/);
  await assert.rejects(find(script("old", "exit 2")), /too old/);
  for (const program of [script("garbled", "echo s3cret"), script("failing", "echo s3cret; exit 1")]) {
    await assert.rejects(find(program), ({ message }: Error) => message.includes("coordigent.path") && !message.includes("s3cret"));
  }
});
