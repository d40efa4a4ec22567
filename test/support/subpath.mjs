// A proxy that shows a server under /game/, and has nothing anywhere else.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";

/** Returns the folder's URL. The proxy lasts as long as the test `t`. */
export async function underSubPath(t, { url }) {
  const { hostname: host, port } = new URL(url);
  const inner = (asked) => asked.url.match(/^\/game(\/.*)/)?.[1];
  const proxy = createServer((asked, answer) => {
    if (!inner(asked)) return answer.writeHead(404).end();
    const forwarded = request({ host, port, path: inner(asked), method: asked.method, headers: asked.headers }, (reply) => {
      pipeline(reply, answer.writeHead(reply.statusCode, reply.headers), () => {});
    });
    asked.pipe(forwarded.on("error", () => answer.destroy()));
  });
  proxy.on("upgrade", (asked, client) => {
    if (!inner(asked)) return client.destroy();
    const server = connect(port, host);
    server.write([`GET ${inner(asked)} HTTP/1.1`, ...Object.entries(asked.headers).map((header) => header.join(": ")), "\r\n"].join("\r\n"));
    pipeline(client, server, client, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/game/`;
}
