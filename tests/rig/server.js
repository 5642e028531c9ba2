// Runs the built crewlist-server as its users do: a process with a private Postgres.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const target = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../target");

/** @param {string} name A binary of the workspace. */
export const built = (name) => join(target, process.env.CREWLIST_PROFILE ?? "debug", name);

/** The caller's own settings must not point a test at a real database. */
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(CREWLIST_|OTEL_|DATABASE_URL|REDIS_URL)/.test(name)),
);

export class Server {
  /** The address, without a trailing slash. */
  url = "";
  /** The token of the account that the first start made. */
  token = "";
  /** The one-time link that signs that account in. */
  link = "";
  /** Standard output of the latest start. */
  printed = "";
  /** Standard error of all starts. */
  log = "";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;
  /** @type {Record<string, string | undefined>} */
  #env;
  #folder;

  /**
   * @param {string} folder
   * @param {Record<string, string>} settings
   */
  constructor(folder, settings) {
    this.#folder = folder;
    this.#env = { ...inherited, CREWLIST_DATA_DIR: folder, CREWLIST_LISTEN: "127.0.0.1:0", ...settings };
  }

  /**
   * Starts a server on a free port, with new data. End it with `close`.
   * @param {Record<string, string>} [settings] Environment variables.
   */
  static async start(settings = {}) {
    // Not under TMPDIR, which may be closed to the user that Postgres runs as.
    const server = new Server(await mkdtemp("/tmp/crewlist-test-"), settings);
    await server.resume();
    server.token = server.printed.match(/\bcrw_\w+/)?.[0] ?? "";
    server.link = server.printed.match(/^ *Board: +(\S+)/m)?.[1] ?? "";
    return server;
  }

  /** Starts the process again after `stop`, on the same address and data. */
  async resume() {
    const child = spawn(built("crewlist-server"), { env: this.#env, stdio: ["ignore", "pipe", "pipe"] });
    this.#process = child;
    this.printed = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (this.log += text));
    const address = await new Promise((ready, fail) => {
      child.on("error", fail);
      child.on("close", (code) => fail(new Error(`crewlist-server ended with ${code}:\n${this.log}`)));
      child.stdout.setEncoding("utf8").on("data", (text) => {
        this.printed += text;
        const listening = this.printed.match(/^Crewlist is listening on (\S+).*\n/m);
        if (listening) ready(listening[1]);
      });
    });
    this.url = address;
    this.#env.CREWLIST_LISTEN = new URL(address).host;
  }

  /** @param {NodeJS.Signals} [signal] */
  async stop(signal = "SIGTERM") {
    const child = this.#process;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }

  /**
   * Starts another node on the same data. End it with `stop`, before this one's `close`.
   * @param {Record<string, string>} [settings]
   */
  async sibling(settings = {}) {
    const node = new Server(this.#folder, { CREWLIST_PUBLIC_URL: this.#env.CREWLIST_PUBLIC_URL ?? this.url, ...settings });
    await node.resume();
    return node;
  }

  async restart() {
    await this.stop();
    await this.resume();
  }

  /**
   * Runs `crewlist-server …` on the server's data, and gives its standard output, trimmed.
   * @param {string[]} args
   * @param {string} [input] Standard input.
   */
  async run(args, input = "") {
    const running = promisify(execFile)(built("crewlist-server"), args, { env: this.#env });
    running.child.stdin?.end(input);
    return (await running).stdout.trim();
  }

  /**
   * @param {string[]} args
   * @param {string} [input]
   */
  admin(args, input) {
    return this.run(["admin", ...args], input);
  }

  /** Stops the server and removes its data. */
  async close() {
    await this.stop();
    await rm(this.#folder, { recursive: true, force: true, maxRetries: 10 });
  }
}
