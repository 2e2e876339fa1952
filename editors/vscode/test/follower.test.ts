import assert from "node:assert/strict";
import { test } from "node:test";
import type { Follower } from "../src/core/follower";
import { overview, readOnlyAdvice } from "../src/core/overview";
import type { Agent } from "../src/core/wire";
import { live, Machine, until } from "./rig";

const minute = 60_000;
const see = (follower: Follower, later = 0) => overview(follower.state, Date.now() + later, 5 * minute);
const needs = (follower: Follower, later = 0) => see(follower, later).needs.rows.map(({ label }) => label);

test("requests come and go, oldest first, and only for whom they await", async (t) => {
  const machine = await Machine.create(t);
  await machine.serve();
  const bob = await machine.invite(t, "bob");
  const first = await machine.request("--title", "First");
  const [mine, his] = [machine.follow(), bob.follow()];
  const announced: string[] = [];
  mine.on("request", ({ title }, isNew) => isNew && announced.push(title));
  const { me } = await live(mine);
  await live(his);
  assert.equal(see(mine).status.text, "$(bell-dot) 1 needs you");

  const joint = await machine.request("--title", "Joint", "--approvers", `${me.person},bob`, "--quorum", "2");
  await until("both see it", () => needs(mine).length === 2 && needs(his).includes("Joint"));
  assert.deepEqual(needs(mine), ["First", "Joint"]);
  assert.equal(see(mine).status.text, "$(bell-dot) 2 need you");

  const onlyHis = await machine.request("--title", "His", "--approvers", "bob");
  await until("I see that it is pending", async () => (await live(mine)).pending.has(onlyHis.id));
  assert.deepEqual(needs(mine), ["First", "Joint"]);

  await machine.run("approve", joint.id);
  await machine.run("approval", "cancel", first.id);
  await until("nothing awaits me", () => needs(mine).length === 0);
  assert.equal(see(mine).needs.message, "Nothing needs you. Others have 2 requests to decide.");
  await until("bob sees my vote", () => see(his).needs.rows.some(({ id, description }) => id === joint.id && description.includes("1 of 2")));
  assert.deepEqual(announced, ["Joint"]);
});

test("unread counts follow the mail, and an idle agent needs you once it is old", async (t) => {
  const machine = await Machine.create(t);
  await machine.serve();
  const follower = machine.follow();
  const { api } = await live(follower);
  assert.match(see(follower).agents.message, /coord init/);
  const agent = await machine.post<Agent>("/api/agents", { name: "api" });
  const shows = (text: string) => until(`its row is "${text}"`, () => see(follower).agents.rows[0]?.description === text);
  await shows("idle · default");

  await api.send(agent.id, "rebase first", "one");
  await api.send(agent.id, "rebase first", "one");
  await api.send(agent.id, "then push", "two");
  await shows("✉ 2 · idle · default");
  assert.equal((await api.agent(agent.id)).waiting, 2, "a repeat is sent once");
  assert.deepEqual(needs(follower), []);
  assert.deepEqual(needs(follower, 6 * minute), ["api"]);

  await machine.run("pause", "api");
  await shows("✉ 2 · paused · default");
  await machine.run("resume", "api");
  const { messages } = JSON.parse(await machine.run("message", "inbox", "--as", "api", "--json")) as { messages: { message_id: string }[] };
  await machine.post(`/api/agents/${agent.id}/inbox/delivered`, { message_ids: messages.map(({ message_id }) => message_id) });
  await shows("idle · default");
  assert.deepEqual(needs(follower, 6 * minute), []);

  await machine.run("agent", "remove", "api");
  await until("it is gone", () => see(follower).agents.rows.length === 0);
});

test("it waits for the gateway, shows nothing stale while that is down, and catches up", async (t) => {
  const machine = await Machine.create(t);
  const follower = machine.follow();
  await until("it is offline", () => follower.state.kind === "offline");
  assert.match(see(follower).needs.message, /coord serve/);

  const gateway = await machine.serve();
  await machine.request("--title", "Before");
  await until("the request shows", () => needs(follower).length === 1);
  await gateway.stop();
  await until("it is offline again", () => follower.state.kind === "offline");
  assert.deepEqual(needs(follower), []);

  await machine.serve();
  await machine.request("--title", "After");
  await until("both show", () => needs(follower).join() === "Before,After");
});

test("a person who is removed is told to log in, and never shown the token", async (t) => {
  const machine = await Machine.create(t);
  await machine.serve();
  const bob = await machine.invite(t, "bob");
  const { token } = await bob.find();
  const follower = bob.follow();
  await live(follower);
  await machine.run("people", "remove", "bob");
  await until("he is signed out", () => follower.state.kind === "signed-out");
  assert.match(see(follower).needs.message, /coord login/);
  assert.ok(!JSON.stringify(see(follower)).includes(token));
});

test("an identity that may not decide is told what to do", async (t) => {
  const machine = await Machine.create(t);
  await machine.serve();
  await machine.request("--title", "Ship");
  const state = await live(machine.follow());
  assert.equal(state.me.may_decide, true);
  assert.equal(overview({ ...state, me: { ...state.me, may_decide: false } }, Date.now(), 0).needs.message, readOnlyAdvice);
});
