// One socket carries all connections to and from tilewire. Package message has the format.
"use strict";

const { writeSync } = require("node:fs");
const { connect } = require("node:net");
const { inFolder } = require("./shared.cjs");

const code = (/** @type {string} */ letter) => letter.charCodeAt(0);
const Kind = {
  TEXT: code("t"), BINARY: code("b"), CLOSE: code("c"), SYNC: code("s"),
  PINGED: code("p"), PONGED: code("q"), UPGRADED: code("u"), CONGESTED: code("f"), DRAINED: code("d"), KICK: code("k"),
  OPENED: code("o"), HELLO: code("h"), VITALS: code("v"),
};

/** @typedef {{connection: number, lastRecord: number}} Receiver */
/** @typedef {{kind: number, data: string | Buffer, connections: number[]}} Record */

const WORD = 4;
const UP_HEAD = 2 * WORD + 1;
/** A batch leaves early once it may be this large. Before a binary message it waits longer, so as not to part a broadcast from its attachments. */
const BATCH_BYTES = 3 << 20;
const BATCH_BYTES_BINARY = 32 << 20;

let descriptor = -1;
/** @type {Record[]} */
let batch = [];
let flushed = 0; // records before the batch; a receiver's lastRecord counts from the first ever
let latestText = -1; // in the batch
let roomNeeded = WORD;
let due = false;
const scratch = Buffer.allocUnsafeSlow(256 << 10);
const pause = new Int32Array(new SharedArrayBuffer(4));

/**
 * Queues a message. socket.io writes a broadcast to one receiver after another, each time a text
 * and then its attachments. A message that repeats the one before it in that way crosses only once.
 * @param {Receiver} to
 * @param {string | ArrayBuffer | ArrayBufferView} data
 */
function send(to, data) {
  const next = to.lastRecord + 1 - flushed; // joining an earlier record would change the receiver's order
  if (typeof data === "string") {
    if (latestText >= next && latestText >= 0 && batch[latestText].data === data) join(to, latestText);
    else post(to, Kind.TEXT, data);
    return;
  }
  const bytes = ArrayBuffer.isView(data) ? Buffer.from(data.buffer, data.byteOffset, data.byteLength) : data?.byteLength >= 0 && Buffer.from(data);
  if (!bytes) return send(to, String(data ?? ""));
  const same = (/** @type {number} */ at) => at >= next && batch[at]?.kind === Kind.BINARY && bytes.equals(/** @type {Buffer} */ (batch[at].data));
  if (same(next)) join(to, next);
  else if (same(batch.length - 1)) join(to, batch.length - 1);
  else post(to, Kind.BINARY, Buffer.from(bytes)); // a copy, since the game may use its own again
}

/** @param {Receiver} to @param {number} at */
function join(to, at) {
  batch[at].connections.push(to.connection);
  to.lastRecord = flushed + at;
  roomNeeded += WORD;
}

/**
 * Queues a record. All of one turn of the event loop leave in one write.
 * @param {Receiver} to @param {number} kind @param {string | Buffer} data
 */
function post(to, kind, data) {
  const size = data.length * (typeof data === "string" ? 3 : 1);
  if (roomNeeded > (kind === Kind.BINARY ? BATCH_BYTES_BINARY : BATCH_BYTES)) flush();
  if (kind === Kind.TEXT) latestText = batch.length;
  to.lastRecord = flushed + batch.length;
  batch.push({ kind, data, connections: [to.connection] });
  roomNeeded += 3 * WORD + 1 + size;
  if (!due) {
    due = true;
    setImmediate(flushTurn);
  }
}

function flushTurn() {
  due = false;
  flush();
}

function flush() {
  if (batch.length === 0) return;
  const out = roomNeeded <= scratch.length ? scratch : Buffer.allocUnsafe(roomNeeded);
  let end = WORD;
  for (const { kind, data, connections } of batch) {
    end = out.writeUInt32LE(connections.length, end);
    for (const connection of connections) end = out.writeUInt32LE(connection, end);
    out[end + WORD] = kind;
    const size = 1 + (typeof data === "string" ? out.write(data, end + WORD + 1) : data.copy(out, end + WORD + 1));
    end = out.writeUInt32LE(size, end) + size;
  }
  out.writeUInt32LE(end - WORD, 0);
  flushed += batch.length;
  batch = [];
  latestText = -1;
  roomNeeded = WORD;
  write(out, end);
}

/**
 * Blocks until tilewire has taken the bytes, which it does whatever its clients do. So no queue can grow here.
 * @param {Buffer} bytes @param {number} end
 */
function write(bytes, end) {
  for (let start = 0; start < end && descriptor >= 0;) {
    try {
      start += writeSync(descriptor, bytes, start, end - start);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code === "EAGAIN") Atomics.wait(pause, 0, 0, 0.2);
      else descriptor = -1; // tilewire has closed the pipe, and ends this process
    }
  }
}

/**
 * Connects to tilewire. Each record is handled in a callback of its own, as it would be if it came over
 * its own socket: the promises and the ticks that one starts are done before the next.
 * @param {() => void} opened
 * @param {(connection: number, kind: number, data: string | Buffer) => void} handle
 */
function open(opened, handle) {
  let buffer = Buffer.allocUnsafeSlow(64 << 10);
  const usual = buffer;
  let filled = 0;

  /** @param {number} count */
  function read(count) {
    filled += count;
    let start = 0;
    const sizeOfNext = () => (filled - start < WORD ? WORD : 2 * WORD + buffer.readUInt32LE(start));
    for (let size = sizeOfNext(); start + size <= filled; size = sizeOfNext()) {
      const kind = buffer[start + 2 * WORD];
      const from = start + UP_HEAD;
      const to = start + size;
      const data = kind === Kind.BINARY ? Buffer.from(buffer.subarray(from, to)) : buffer.toString("utf8", from, to);
      setImmediate(handle, buffer.readUInt32LE(start + WORD), kind, data);
      start = to;
    }
    // The start of the next record moves to the front of a buffer that can hold all of it.
    const size = sizeOfNext();
    if (start === 0 && size <= buffer.length) return true;
    const next = size <= usual.length ? usual : Buffer.allocUnsafeSlow(size);
    filled = buffer.copy(next, 0, start, filled);
    buffer = next;
    return true;
  }

  const socket = connect({ path: inFolder("pipe"), onread: { buffer: () => (filled ? buffer.subarray(filled) : buffer), callback: read } }, () => {
    descriptor = /** @type {any} */ (socket)._handle.fd;
    socket.unref(); // a game that has closed its server may end
    opened();
  });
  for (const event of ["error", "end"]) socket.on(event, () => (descriptor = -1));
  // What the game's own exit handlers send leaves too.
  process.on("exit", flush).on("newListener", (name, listener) => {
    if (name === "exit" && listener !== flush) process.nextTick(() => process.off("exit", flush).on("exit", flush));
  });
}

module.exports = { Kind, open, post, send };
