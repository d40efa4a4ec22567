// A proxy that shows a server under /game/, and fails the requests that a test picks.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";

/**
 * Returns the folder's URL. The proxy lasts as long as the test `t`.
 * `intercept` gets each request with its answer, or an upgrade with its socket, and returns whether it has dealt with it.
 * Playwright's own interception would turn the browser's cache off.
 */
export async function underSubPath(t, { url }, intercept) {
  const { hostname: host, port } = new URL(url);
  const inner = (asked) => asked.url.match(/^\/game(\/.*)/)?.[1];
  const proxy = createServer((asked, answer) => {
    if (intercept(asked, answer)) return;
    if (!inner(asked)) return answer.writeHead(404).end();
    const forwarded = request({ host, port, path: inner(asked), method: asked.method, headers: asked.headers }, (reply) => {
      pipeline(reply, answer.writeHead(reply.statusCode, reply.headers), () => {});
    });
    asked.pipe(forwarded.on("error", () => answer.destroy()));
  });
  proxy.on("upgrade", (asked, client) => {
    if (intercept(asked, client)) return;
    if (!inner(asked)) return client.destroy();
    const server = connect(port, host);
    server.write([`GET ${inner(asked)} HTTP/1.1`, ...Object.entries(asked.headers).map((header) => header.join(": ")), "\r\n"].join("\r\n"));
    pipeline(client, server, client, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/game/`;
}
