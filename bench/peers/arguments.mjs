// A walking peer's command line: [--tls-cert FILE --tls-key FILE] GAME HOST:PORT
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { "tls-cert": { type: "string" }, "tls-key": { type: "string" } } });

export const { "tls-cert": certificateFile, "tls-key": keyFile } = values;
export const [folder, address] = positionals;
export const host = address.split(":")[0];
export const port = Number(address.split(":")[1]);
