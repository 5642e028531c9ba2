// Runs the shell examples of the API pages in order. Each must print the text block after it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Server } from "../rig/server.js";
import { examples, foundAcme } from "./org.js";

const withoutKeys = (printed) => printed.replaceAll(/\b[A-Z]-\w{4}\b/g, "KEY");

/** Gives the variables and functions that the example leaves for the next. */
async function run(code, expected, env) {
  const script = `${code}\nenv -0 >&3`;
  const shell = spawn("bash", ["--norc", "-aec", script], { env, detached: true, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  const [ended, complaints, left] = [once(shell, "close"), text(shell.stderr), text(shell.stdio[3])];
  let printed = "";
  let wasStopped = false;
  shell.stdout.setEncoding("utf8").on("data", (more) => {
    printed += more;
    const hasAll = printed.split("\n").length >= expected.split("\n").length;
    if (code.includes("text/event-stream") && hasAll && !wasStopped) wasStopped = process.kill(-shell.pid);
  });
  const [status] = await ended;
  assert.equal(withoutKeys(printed), withoutKeys(expected), `${code}\nprinted:\n${printed}${await complaints}`);
  if (wasStopped) return env;
  assert.equal(status, 0, `${code}\n${await complaints}`);
  return Object.fromEntries((await left).split("\0").filter(Boolean).map((pair) => pair.split(/=(.*)/s, 2)));
}

for (const page of ["rest-api.md", "admin-api.md"]) {
  test(`the examples in ${page} print what it shows`, { timeout: 120_000 }, async (t) => {
    const server = await Server.start();
    t.after(() => server.close());
    const blocks = await examples(page);
    assert.ok(blocks.length > 0);
    let env = { PATH: process.env.PATH, HOST: server.url, TOKEN: await foundAcme(server) };
    for (const [at, { language, code }] of blocks.entries()) {
      const shown = blocks[at + 1]?.language === "text" ? blocks[at + 1].code : "";
      if (language === "sh") env = await run(code, shown, env);
    }
  });
}
