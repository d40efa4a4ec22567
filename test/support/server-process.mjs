// Programs built on package server, and clients of their own events.
import { start } from "./tilewire.mjs";

/** Starts a server, and adds the `url` that it prints. */
export async function serve(program, args = []) {
  const server = start(program, args);
  const [, url] = await server.logged(/listening on (\S+)\s/);
  return { ...server, url };
}

/** Connects a client, and keeps its events so that `next(name)` misses none. */
export function connect(t, io, url, options = {}) {
  const socket = io(url, { forceNew: true, reconnection: false, ...options });
  t.after(() => socket.close());
  const seen = [];
  const waiting = new Set();
  const note = (name, args) => {
    seen.push({ name, args });
    for (const wake of waiting) wake();
    waiting.clear();
  };
  const onevent = socket.onevent;
  socket.names = [];
  socket.onevent = function (packet) {
    socket.names.push(packet.data[0]);
    note(packet.data[0], packet.data.slice(1));
    onevent.call(this, packet);
  };
  for (const name of ["connect", "connect_error", "error", "disconnect"]) {
    socket.on(name, (...args) => note(`(${name})`, args));
  }
  /** Resolves to the arguments of the oldest such event. Those of the client itself are in brackets. */
  socket.next = async (name) => {
    for (;;) {
      const at = seen.findIndex((event) => event.name === name);
      if (at >= 0) return seen.splice(at, 1)[0].args;
      await new Promise((wake) => waiting.add(wake));
    }
  };
  socket.ask = (...args) => new Promise((resolve) => socket.emit(...args, (...answer) => resolve(answer)));
  return socket;
}
