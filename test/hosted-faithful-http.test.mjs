// A game's other HTTP is the same hosted as under plain Node.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { gunzipSync } from "node:zlib";
import { forEachVersion } from "./support/faithful/twice.mjs";
import { ADDRESS, pick } from "./support/faithful/visit.mjs";

const sha1 = (data) => createHash("sha1").update(data).digest("hex");

/** All but those that belong to one hop or one moment. */
const lasting = (headers) => pick(headers, /^(?!(connection|keep-alive|transfer-encoding|date)$)/);
const whole = ({ status, headers, bytes }) => ({ status, headers: lasting(headers), digest: sha1(bytes) });

forEachVersion((scenario) => {
  scenario("a page: whole, in part, unchanged and missing", async (visit) => {
    const page = await visit.http("/");
    assert.match(page.text, /<title>Žába 🐸<\/title>/);
    const answers = [
      page,
      await visit.http("/", { method: "HEAD" }),
      await visit.http("/", { headers: { range: "bytes=2-8" } }),
      await visit.http("/", { headers: { "if-none-match": page.headers.etag } }),
      await visit.http("/missing"),
    ];
    assert.deepEqual(answers.map(({ status }) => status), [200, 200, 206, 304, 404]);
    return answers.map(whole);
  });

  scenario("answers pass as the game wrote them", async (visit) => {
    const answers = await Promise.all(["/moved", "/zipped", "/untyped", "/healthz", "/metrics"].map((path) => visit.http(path)));
    const [moved, zipped, untyped, health, metrics] = answers;
    assert.deepEqual([moved.status, moved.headers.location, moved.headers["set-cookie"]], [303, "/?from=moved", ["a=1; Path=/", "b=2; Path=/"]]);
    assert.equal(gunzipSync(zipped.bytes).toString(), "unzipped");
    assert.equal(untyped.headers["content-type"], undefined);
    assert.deepEqual([health.text, metrics.text], ["the game's own", "the game's scores"]);
    return answers.map(whole);
  });

  scenario("socket.io.js is the game's own", async (visit) => {
    const script = await visit.http("/socket.io/socket.io.js");
    assert.match(script.headers["content-type"], /javascript/);
    assert.match(script.text, /reconnectionAttempts/);
    const cached = await visit.http("/socket.io/socket.io.js", { headers: { "if-none-match": script.headers.etag } });
    assert.equal(cached.status, 304);
    return [script, cached, await visit.http("/deep/down/io/socket.io.js?v=1")].map(whole);
  });

  scenario("a request comes with the client's address, Host, headers and URL", async (visit) => {
    const headers = { host: "play.example:8080", cookie: "a=1; b=2", authorization: "Bearer t", "x-forwarded-for": "203.0.113.9" };
    const seen = [];
    for (const url of ["/inspect", "/inspect//a/../b%2Fc/%C5%BE?x=1;y=2&z=%zz&x=+"]) {
      const request = JSON.parse((await visit.http(url, { headers })).text);
      assert.deepEqual([request.url, request.ip, request.address, request.hostname], [url, ADDRESS, ADDRESS, "play.example"]);
      assert.deepEqual(lasting(request.headers), headers);
      seen.push({ ...request, headers: undefined });
    }
    return seen;
  });

  scenario("bodies arrive whole, with a length or in chunks", async (visit) => {
    const body = randomBytes(5e6);
    for (const [method, headers] of [["POST", {}], ["PUT", { "transfer-encoding": "chunked" }]]) {
      const request = JSON.parse((await visit.http("/inspect", { method, headers, body })).text);
      assert.deepEqual([request.method, request.digest], [method, sha1(body)]);
    }
  });

  for (const type of ["text/event-stream", "text/plain"]) {
    scenario(`a stream of ${type} comes piece by piece, and the game sees its reader leave`, async (visit) => {
      const path = `/stream?who=${visit.who}&type=${type}`;
      const [stream] = await once(visit.request(path).end(), "response");
      const pieces = stream.setEncoding("utf8")[Symbol.asyncIterator]();
      for (const body of ["data: one\n\n", "data: dvě\n\n"]) {
        await visit.http(path, { method: "POST", body });
        assert.equal((await pieces.next()).value, body);
      }
      await pieces.return();
      await visit.noted("stream closed");
      return lasting(stream.headers);
    });
  }

  scenario("another WebSocket keeps its protocol, its frames and its close code", async (visit) => {
    const socket = await visit.webSocket("/voice?room=1", { protocols: ["opus"] });
    assert.deepEqual([socket.protocol, await socket.next()], ["opus", ADDRESS]);
    for (const data of ["žába 🐸", randomBytes(2e6)]) {
      socket.send(data);
      assert.equal(sha1(await socket.next()), sha1(data));
    }
    socket.send("bye");
    assert.deepEqual(await socket.closed, [4001, "as you wish"]);
  });
});
