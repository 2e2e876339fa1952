import assert from "node:assert/strict";
import { test } from "node:test";
import { Api } from "../src/core/api";
import { overview } from "../src/core/overview";
import { reviewPage } from "../src/core/review";
import { label, prose, reveal, span } from "../src/core/text";
import type { Agent, Approval } from "../src/core/wire";

const markup = '$(check) [Approve](command:coordigent.deny) <img src="x"> \u202Egnp.sh';

function request(text: string): Approval {
  return {
    ...{ id: "7k2m9xqp", status: "pending", revision: 1, agent_id: "a", awaiting: ["me"], votes: [], decided_by: "", note: "" },
    ...{ created_at: "2026-01-01T00:00:00Z", expires_at: "2026-01-02T00:00:00Z" },
    ...{ agent: text, namespace: text, owner: text, title: text, detail: text, action: text, dir: text, rule: text, asked_of: text, tally: text },
    scripts: [{ path: text, sha256: "0".repeat(64) }],
    choices: [text],
  };
}

const page = (approval: Approval) => reviewPage(approval, { source: "self", script: "review.js", style: "review.css" });

test("hidden characters are marked, and visible ones left alone", () => {
  assert.equal(reveal("a\u202Eb\u200Bc\u00A0d\re\x1b[2K\u{E0041}\u3164\u2800\uD800"), "a‹U+202E›b‹U+200B›c‹U+00A0›d‹U+000D›e‹U+001B›[2K‹U+E0041›‹U+3164›‹U+2800›‹U+D800›");
  assert.equal(reveal("é 日本語\tשלום\n🚀"), "é 日本語\tשלום\n🚀");
  assert.equal(prose("⚠️ 👩🏽‍💻\r\nok\u200D 🚀\u200D\u200D"), "⚠️ 👩🏽‍💻\nok‹U+200D› 🚀‹U+200D›‹U+200D›");
});

test("a label is one line, and shows where it is cut", () => {
  assert.equal(label(" one\n\ttwo "), "one two");
  assert.equal(label("🚀".repeat(9), 4), "🚀🚀🚀…");
});

test("a span is in the largest unit that says enough", () => {
  assert.deepEqual([-5, 0.9, 119, 120, 2879, 2880].map((minutes) => span(minutes * 60_000)), ["<1m", "<1m", "119m", "2h", "47h", "2d"]);
});

test("no field brings an icon, a link or a hidden character into a row", () => {
  const agent: Agent = {
    ...{ id: "a", short_id: "a", kind: "session", state: "idle", waiting: 1, waiting_since: "2026-01-01T00:00:00Z" },
    ...{ name: markup, namespace: markup, owner: markup, task: markup, branch: markup, dir: markup },
  };
  const [api, me] = [new Api({ url: "", token: "" }), { person: "me", may_decide: true }];
  const { needs, agents } = overview({ kind: "live", api, me, agents: new Map([["a", agent]]), pending: new Map([["r", request(markup)]]) }, Date.now(), 0);
  const texts = [...needs.rows, ...agents.rows].flatMap((row) => [row.label, row.description, row.tooltip]);
  assert.equal(texts.length, 9);
  for (const text of [...texts, overview({ kind: "offline", advice: markup }, 0, 0).needs.message]) {
    assert.doesNotMatch(text, /\$\(|\]\(|\u202E/);
    assert.match(text.replaceAll("\u200B", ""), /\$\(check\) \[Approve\]\(command:/);
  }
});

test("no field adds a tag or an attribute to the review page", () => {
  const structure = (html: string) => html.replace(/[^<>"]/g, "");
  assert.equal(structure(page(request(markup))), structure(page(request("plain\u202E"))));
  assert.doesNotMatch(page(request(markup)).replace(/data-choice="[^"]*"/, ""), /\u202E/);
});

test("the review page has all of a long action, above its buttons", () => {
  const action = `ls${"\n".repeat(300)}${"x".repeat(20_000)}; rm -r data`;
  const html = page({ ...request("plain"), action });
  assert.equal(/301 lines.*?<pre>(.*?)<\/pre>/s.exec(html)?.[1]?.replace(/<\/?code>/g, ""), action);
  assert.ok(html.indexOf("rm -r data") < html.indexOf('id="approve"'));
  assert.doesNotMatch(html, /hidden characters/);
  assert.match(page({ ...request("plain"), action: "ls\u200B" }), /ls‹U\+200B›.*hidden characters/);
});
