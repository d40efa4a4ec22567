// Answers names as Docker's DNS does.

const HEADER = 12;
const TYPE_A = 1;
const NO_SUCH_NAME = 3;

/**
 * @param {Buffer} query
 * @param {(name: string) => string[]} lookUp returns a name's IPv4 addresses
 * @returns {Buffer | undefined} the reply, unless the query is none
 */
export function answer(query, lookUp) {
  const labels = [];
  let at = HEADER;
  for (; query[at] > 0; at += 1 + query[at]) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]));
  const questionEnd = at + 5;
  if (questionEnd > query.length) return undefined;
  const known = lookUp(labels.join(".").toLowerCase());
  const addresses = query.readUInt16BE(at + 1) === TYPE_A ? known : [];
  const header = [query[0], query[1], 0x81, 0x80 | (known.length ? 0 : NO_SUCH_NAME), 0, 1, 0, addresses.length, 0, 0, 0, 0];
  // The question's name, type A, class IN, a lifetime of 600 seconds, and four bytes.
  const records = addresses.flatMap((address) => [0xc0, HEADER, 0, TYPE_A, 0, 1, 0, 0, 2, 88, 0, 4, ...address.split(".").map(Number)]);
  return Buffer.from([...header, ...query.subarray(HEADER, questionEnd), ...records]);
}
