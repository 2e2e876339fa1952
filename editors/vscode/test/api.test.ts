// What a network or a proxy can do and a gateway does not, played by a stand-in.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { test, type TestContext } from "node:test";
import { Api, Unavailable } from "../src/core/api";

async function standIn(t: TestContext, answer: RequestListener, token = "token"): Promise<Api> {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return new Api({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token });
}

test("a stream that falls silent is given up", async (t) => {
  const api = await standIn(t, (_, response) => response.write(": still here\n\n"));
  await assert.rejects(api.events(new AbortController().signal, 100).next(), Unavailable);
});

test("a redirect is not followed, and is no success", async (t) => {
  const paths: (string | undefined)[] = [];
  const api = await standIn(t, (request, response) => {
    paths.push(request.url);
    response.writeHead(request.method === "POST" ? 302 : 200, { Location: "/sign-in" }).end("{}");
  });
  await assert.rejects(api.decide("a/b", { decision: "approve", note: "" }), /status 302/);
  assert.deepEqual(paths, ["/api/approvals/a%2Fb/decision"]);
});

test("a list is read to its last page", async (t) => {
  const api = await standIn(t, (request, response) => {
    response.end(JSON.stringify(request.url?.endsWith("cursor=x%26y") ? { items: [{ id: "2" }], next: "" } : { items: [{ id: "1" }], next: "x&y" }));
  });
  assert.deepEqual(await api.agents(), [{ id: "1" }, { id: "2" }]);
});

test("a token that fetch rejects is not quoted", async (t) => {
  const api = await standIn(t, (_, response) => response.end("{}"), "s3cret\nline");
  await assert.rejects(api.me(), ({ message }: Error) => !message.includes("s3cret"));
});
