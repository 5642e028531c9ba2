// Real Redis and ntfy, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join, resolve } from "node:path";

import { becomes } from "../board/stage.js";
import { listen } from "./balancer.js";

/** @type {(program: string, args: (port: string, folder: string) => string[]) => Promise<{ port: string, close: () => Promise<void> }>} */
async function start(program, args) {
  const probe = createServer();
  const [{ port }, folder] = [new URL(await listen(probe)), await mkdtemp("/tmp/crewlist-daemon-")];
  await once(probe.close(), "close");
  const PATH = `${process.env.PATH}:${resolve(import.meta.dirname, "../.ntfy/bin")}`;
  const child = spawn(program, args(port, folder), { cwd: folder, env: { PATH }, stdio: "ignore" });
  await once(child, "spawn");
  const knock = async () => {
    const socket = connect(Number(port), "127.0.0.1");
    await once(socket, "connect");
    return Boolean(socket.destroy());
  };
  await becomes(knock, true);
  const close = async () => {
    child.kill("SIGKILL");
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  };
  return { port, close };
}

export async function startRedis() {
  const { port, close } = await start("redis-server", (port) => ["--bind", "127.0.0.1", "--port", port, "--save", ""]);
  return { url: `redis://127.0.0.1:${port}`, close };
}

export async function startNtfy() {
  const args = (/** @type {string} */ port, /** @type {string} */ folder) => [
    "serve",
    `--listen-http=127.0.0.1:${port}`,
    `--cache-file=${join(folder, "cache.db")}`,
    // A test that polls would use up the server's share of requests.
    "--visitor-request-limit-exempt-hosts=127.0.0.1",
  ];
  const { port, close } = await start("ntfy", args);
  return { url: `http://127.0.0.1:${port}`, close };
}
