// Writes releases/VERSION from the built binaries. Run it as scripts/baseline.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { Server } from "../rig/server.js";
import { Caller } from "./caller.js";
import { FILES, readContracts } from "./contracts.js";
import { SECRET_KEY, fill, lastingReads, read } from "./fill.js";

const server = await Server.start({ CREWLIST_SECRET_KEY: SECRET_KEY, CREWLIST_ALLOW_PRIVATE_URLS: "true" });
try {
  const contracts = await readContracts(server);
  const token = await fill(server);
  const owner = new Caller(server.url, token, "acme/ledger");
  const exported = await owner.send("export?format=json");
  /** @type {Record<string, unknown>} */
  const answers = {};
  for (const what of await lastingReads(owner)) answers[what] = await read(owner, what);

  const [, version] = (await server.run(["--version"])).split(" ");
  const folder = join(import.meta.dirname, "releases", version);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  /** @param {string} file @param {unknown} content */
  const write = (file, content) => writeFile(join(folder, file), `${typeof content === "string" ? content : JSON.stringify(content, null, 1)}\n`);
  for (const [name, content] of Object.entries(contracts)) await write(FILES[/** @type {keyof FILES} */ (name)], content);
  await write("export.json", exported);
  await write("database.json", { token, answers });
  await server.run(["backup", join(folder, "database.backup")]);
  console.log(`Wrote ${folder}`);
} finally {
  await server.close();
}
