import assert from "node:assert/strict";
import { test } from "node:test";
import { Api } from "../src/core/api";
import { decide } from "../src/core/decide";
import { standing } from "../src/core/review";
import type { Approval, Decision } from "../src/core/wire";
import { live, Machine, until } from "./rig";

const approve: Decision = { decision: "approve", note: "" };

test("deciding", async (t) => {
  const machine = await Machine.create(t);
  const gateway = await machine.serve();
  const bob = await machine.invite(t, "bob");
  const state = await live(machine.follow());
  const { api, me } = state;
  const pending = (title: string) => until(`${title} is pending`, () => [...state.pending.values()].find((r) => r.title === title));
  const forBoth = (...flags: string[]) => machine.request("--title", "Ship", "--approvers", `${me.person},bob`, ...flags);

  await t.test("an approval resumes the gate", async () => {
    const gate = machine.start("gate", "--title", "Yes", "--", "expr", "6000", "+", "543");
    const request = await pending("Yes");
    assert.equal(standing(request, state).open, true);
    assert.equal(standing(request, { kind: "offline", advice: "" }).open, false);
    const outcome = await decide(api, me.person, request, approve);
    assert.equal(outcome.counted, true);
    assert.equal(standing(outcome.request, state).open, false);
    assert.equal(await gate.status, 0);
    assert.match(gate.output, /^6543$/m);
  });

  await t.test("a denial's note reaches the gate", async () => {
    const gate = machine.start("gate", "--title", "No", "--", "true");
    assert.equal((await decide(api, me.person, await pending("No"), { decision: "deny", note: "not on a Friday" })).counted, true);
    assert.equal(await gate.status, 77);
    assert.match(gate.output, /not on a Friday/);
  });

  await t.test("a vote short of the quorum is reported as one", async () => {
    const { request, text } = await decide(api, me.person, await forBoth("--quorum", "2"), approve);
    assert.match(text, /Your vote is counted: 1 of 2/);
    assert.equal(standing(request, state).open, false);
    assert.match(standing(request, state).text, /Waiting for bob/);
  });

  await t.test("a question needs its answer", async () => {
    const question = await machine.post<Approval>("/api/questions", { question: "Which region?" });
    await assert.rejects(decide(api, me.person, question, approve), { code: "answer_required" });
    const { request } = await decide(api, me.person, question, { decision: "approve", note: "eu-west" });
    assert.match(standing(request, state).text, /Answer: eu-west/);
  });

  for (const verb of ["approve", "deny"]) {
    await t.test(`it is too late if bob was first to ${verb}, by however little`, async () => {
      class Overtaken extends Api {
        override async decide(id: string, decision: Decision): Promise<Approval> {
          await bob.run(verb, id);
          return super.decide(id, decision);
        }
      }
      const shown = await forBoth();
      for (const via of [new Overtaken(await machine.find()), api]) {
        const { counted, text } = await decide(via, me.person, shown, approve);
        assert.equal(counted, false);
        assert.match(text, /already ended.*by bob/);
      }
    });
  }

  await t.test("a request that differs from what was shown is not decided", async () => {
    const request = await machine.request("--title", "Clean", "--action", "rm -r build");
    await assert.rejects(decide(api, me.person, { ...request, action: "ls build" }, approve), /not what you were shown/);
    assert.equal((await api.approval(request.id)).status, "pending");
  });

  await t.test("with the gateway down, it says that nothing was decided", async () => {
    const request = await forBoth();
    await gateway.stop();
    await assert.rejects(decide(api, me.person, request, approve), /does not answer.*Nothing was decided/);
  });
});
