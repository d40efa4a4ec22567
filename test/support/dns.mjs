import { createSocket } from "node:dgram";
import { once } from "node:events";

const HEADER = 12;
const TYPE_A = 1;

/** Answers every name with the IPv4 addresses that `list` returns, as Docker does for a service. Returns its own address. */
export async function startDns(t, list) {
  const socket = createSocket("udp4", (query, client) => {
    const questionEnd = query.indexOf(0, HEADER) + 5;
    const addresses = query.readUInt16BE(questionEnd - 4) === TYPE_A ? list() : [];
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, addresses.length, 0, 0, 0, 0];
    // The question's name, type A, class IN, a lifetime of one second, and four bytes.
    const answers = addresses.flatMap((address) => [0xc0, HEADER, 0, TYPE_A, 0, 1, 0, 0, 0, 1, 0, 4, ...address.split(".").map(Number)]);
    socket.send(Buffer.from([...header, ...query.subarray(HEADER, questionEnd), ...answers]), client.port, client.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  t.after(() => socket.close());
  return `127.0.0.1:${socket.address().port}`;
}
