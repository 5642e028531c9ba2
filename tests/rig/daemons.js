// Real Redis, ntfy, Gitea and DNS, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join, resolve } from "node:path";

import { becomes } from "../board/stage.js";
import { listen } from "./balancer.js";

export async function freePort() {
  const probe = createServer();
  const { port } = new URL(await listen(probe));
  await once(probe.close(), "close");
  return port;
}

/** @type {(program: string, args: (port: string, folder: string) => string[], port?: string) => Promise<{ port: string, close: () => Promise<void> }>} */
async function start(program, args, asked) {
  const [port, folder] = [asked ?? (await freePort()), await mkdtemp("/tmp/crewlist-daemon-")];
  const PATH = `${process.env.PATH}:/usr/sbin:${resolve(import.meta.dirname, "../.ntfy/bin")}`;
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

/**
 * A DNS server that has these TXT records, and asks no other.
 * @param {string} port
 * @param {{ recordName: string, recordValue: string }[]} records
 */
export function startDns(port, records) {
  const args = () => [
    ...["--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--local=/test/"],
    ...["--bind-interfaces", "--listen-address=127.0.0.1", `--port=${port}`],
    ...records.map(({ recordName, recordValue }) => `--txt-record=${recordName},${recordValue}`),
  ];
  return start("dnsmasq", args, port);
}

/** Its admin, dana, has the repository `dana/ledger`. */
export async function startGitea() {
  const { port, close } = await start(resolve(import.meta.dirname, "gitea"), (port, folder) => [folder, port]);
  const url = `http://127.0.0.1:${port}`;
  /** @type {(method: string, path: string, body: object) => Promise<any>} A path without a slash is the repository's. */
  const ask = async (method, path, body) => {
    const headers = { authorization: `Basic ${btoa("dana:a long test password")}`, "content-type": "application/json" };
    const address = `${url}/api/v1${path.startsWith("/") ? "" : "/repos/dana/ledger/"}${path}`;
    const response = await fetch(address, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Gitea answered ${path} with ${await response.text()}`);
    return response.json();
  };
  await ask("POST", "/user/repos", { name: "ledger", auto_init: true, default_branch: "main" });
  const scopes = ["read:user", "read:repository", "read:issue"];
  /** @type {string} */
  const token = (await ask("POST", "/users/dana/tokens", { name: "crewlist", scopes })).sha1;
  return { url, token, ask, close };
}
