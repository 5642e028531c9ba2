// Runs schemathesis against a fresh server's /openapi.json, with any arguments passed on to it.
// It takes minutes and must be on PATH (`pipx install schemathesis`), so it is not part of `npm test`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Server } from "../rig/server.js";
import { foundAcme, post } from "./org.js";

const server = await Server.start({ CREWLIST_RATE_LIMIT: "0", CREWLIST_SHED_AFTER: "60" });
const cwd = await mkdtemp(join(tmpdir(), "crewlist-fuzz-"));
try {
  const settings = join(import.meta.dirname, "schemathesis.toml");
  const args = ["--config-file", settings, "run", `${server.url}/openapi.json`, ...process.argv.slice(2)];
  const token = await foundAcme(server);
  const question = { title: "Which one?", list: "questions", options: ["This", "That"], recommended: 1 };
  const { key } = await post(`${server.url}/api/v1/projects/acme/ledger/items`, token, question);
  const env = { ...process.env, TOKEN: token, QUESTION: key };
  [process.exitCode] = await once(spawn("schemathesis", args, { cwd, env, stdio: "inherit" }), "close");
  console.error(server.log);
} finally {
  await server.close();
  await rm(cwd, { recursive: true });
}
