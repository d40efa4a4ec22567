import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Passes connections on to a server, so that the test `t` can cut them, or swap the server by setting `target`. */
export async function startRelay(t, target) {
  const open = new Set();
  const listener = createServer((near) => {
    const { hostname, port } = new URL(relay.target);
    const far = connect(Number(port), hostname);
    for (const [from, to] of [[near, far], [far, near]]) {
      open.add(from);
      from.on("error", () => to.destroy()).on("close", () => open.delete(from)).pipe(to);
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const relay = { target, url: `http://127.0.0.1:${listener.address().port}`, cut: () => open.forEach((socket) => socket.destroy()) };
  t.after(() => {
    listener.close();
    relay.cut();
  });
  return relay;
}
