import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "./random.mjs";

/**
 * Passes connections on to the server at the URL `target`, until the test `t` ends.
 * Set `target` to swap the server, `delay` to add that many milliseconds each way, and `jitter` to add up to that many more
 * to each chunk, which never overtakes another. `requests` counts the clients' writes.
 */
export async function startRelay(t, target) {
  const open = new Set();
  const seeds = seeded(1);
  let silence, endSilence;

  function carry(from, to) {
    const random = seeded(seeds(2 ** 32));
    let queue;
    function pass(deliver) {
      const delay = relay.delay + random(relay.jitter + 1);
      const travelled = delay && sleep(delay);
      queue = Promise.all([queue, travelled]).then(() => silence).then(deliver);
    }
    open.add(from);
    from.on("data", (data) => pass(() => to.writable && to.write(data)));
    from.on("error", () => {}); // "close" follows
    from.on("close", (failed) => {
      open.delete(from);
      pass(() => (failed ? to.destroy() : to.end()));
    });
  }

  const listener = createServer({ noDelay: true }, (near) => {
    const { hostname: host, port } = new URL(relay.target);
    const far = connect({ host, port: Number(port), noDelay: true });
    near.on("data", () => relay.requests++);
    carry(near, far);
    carry(far, near);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const relay = {
    target,
    url: target.replace(new URL(target).host, `127.0.0.1:${listener.address().port}`),
    delay: 0,
    jitter: 0,
    requests: 0,
    /** Closes every connection. */
    cut: () => open.forEach((socket) => socket.destroy()),
    /** Lets nothing through, not even a close. As with TCP, all of it arrives after `heal`. */
    silence() {
      silence ??= new Promise((resolve) => (endSilence = resolve));
    },
    heal() {
      endSilence?.();
      silence = undefined;
    },
  };
  t.after(() => {
    listener.close();
    relay.cut();
  });
  return relay;
}
