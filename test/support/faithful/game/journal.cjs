// What the game saw of each visitor, who is named by `who` in the query.
const journals = new Map();

function journal(who) {
  if (!journals.has(who)) journals.set(who, []);
  return journals.get(who);
}

function note(request, ...entry) {
  journal(new URL(request.url, "http://game").searchParams.get("who")).push(entry);
}

function watchEngine(engine) {
  engine.on("connection_error", ({ req, code, message, context }) => note(req, "connection_error", code, message, context?.name));
  engine.on("connection", (conn) => {
    const { request } = conn;
    note(request, "connection", conn.id, conn.transport.name, conn.readyState);
    conn.on("upgrade", (transport) => note(request, "upgrade", transport.name, conn.transport.name, conn.upgraded));
    conn.once("heartbeat", () => conn.once("heartbeat", () => note(request, "heartbeats")));
    conn.on("close", (reason) => note(request, "close", reason, conn.readyState));
  });
}

module.exports = { journal, note, watchEngine };
