// A new user's computer: the program, a linked repository, and real Claude Code or Codex in a terminal.
import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFile, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { becomes } from "../board/stage.js";
import { Model } from "./model.js";
import { built } from "./server.js";

const MODULES = resolve(import.meta.dirname, "../node_modules");
const PROGRAMS = {
  claude: join(MODULES, `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
  codex: join(MODULES, "@openai/codex/bin/codex.js"),
  crewlist: built("crewlist"),
};
/** Without what npm adds, where both agents lie. */
const INSTALLED = `${process.env.PATH}`.split(":").filter((folder) => !folder.includes("node_modules"));

export class Computer {
  /** @type {import("node:child_process").ChildProcess[]} */
  #children = [];

  /** @param {"claude" | "codex"} agent @param {string} home @param {Model} model */
  constructor(agent, home, model) {
    this.agent = agent;
    this.home = home;
    this.model = model;
    this.repository = join(home, "ledger");
    this.env = {
      HOME: home,
      PATH: [join(home, "bin"), dirname(process.execPath), ...INSTALLED].join(":"),
      SHELL: "/bin/sh",
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_AUTH_TOKEN: "unused",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ENABLE_TOOL_SEARCH: "false",
      MODEL_KEY: "unused",
      // Whatever an agent would fetch from elsewhere ends here.
      HTTPS_PROXY: model.url,
      NO_PROXY: "127.0.0.1,localhost",
    };
  }

  /**
   * Sets one up as the README says. End it with `close`.
   * @param {"claude" | "codex"} agent
   * @param {{ url: string, token: string, project: string }} server
   */
  static async setUp(agent, { url, token, project }) {
    const computer = new Computer(agent, await mkdtemp("/tmp/crewlist-home-"), await Model.start());
    const { home, repository, model } = computer;
    for (const folder of ["bin", "ledger", `.${agent}`]) await mkdir(join(home, folder));
    for (const name of /** @type {const} */ ([agent, "crewlist"])) await symlink(PROGRAMS[name], join(home, "bin", name));
    if (agent === "claude") {
      const known = { hasCompletedOnboarding: true, projects: { [repository]: { hasTrustDialogAccepted: true } } };
      await writeFile(join(home, ".claude.json"), JSON.stringify(known));
    } else {
      const config = [
        `model_provider = "scripted"`,
        `check_for_update_on_startup = false`,
        `analytics.enabled = false`,
        `model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1", env_key = "MODEL_KEY" }`,
        `projects."${repository}".trust_level = "trusted"`,
      ];
      await writeFile(join(home, ".codex/config.toml"), config.join("\n") + "\n");
    }
    await computer.run("git", ["init", "--quiet"]);
    await computer.run("crewlist", ["login", url, "--token"], token);
    await computer.run("crewlist", ["init", project]);
    await computer.run("crewlist", ["install", agent]);
    return computer;
  }

  /** @type {(program: string, args: string[], input?: string) => Promise<string>} */
  async run(program, args, input = "") {
    const running = promisify(execFile)(program, args, { env: this.env, cwd: this.repository, timeout: 60_000 });
    running.child.stdin?.on("error", () => {}).end(input);
    return (await running).stdout;
  }

  /** Starts a program that runs until `close`. @param {string} program @param {string[]} args */
  spawn(program, args) {
    const child = spawn(program, args, { env: this.env, cwd: this.repository });
    let printed = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
    this.#children.push(child);
    return { printed: () => printed };
  }

  /** Writes what Codex does when a person trusts its hooks. */
  async trustHooks() {
    if (this.agent !== "codex") return;
    const file = join(this.home, ".codex/hooks.json");
    for (const [event, [{ hooks }]] of Object.entries(JSON.parse(await readFile(file, "utf8")).hooks)) {
      const name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
      const entry = { event_name: name, hooks: [{ async: false, command: hooks[0].command, timeout: hooks[0].timeout, type: "command" }] };
      const hash = createHash("sha256").update(JSON.stringify(entry)).digest("hex");
      await appendFile(join(this.home, ".codex/config.toml"), `\n[hooks.state."${file}:${name}:0:0"]\ntrusted_hash = "sha256:${hash}"\n`);
    }
  }

  /** @param {string[]} args */
  #tmux(...args) {
    return this.run("tmux", ["-S", join(this.home, "tmux"), ...args]);
  }

  screen() {
    return this.#tmux("capture-pane", "-p");
  }

  /** Starts the agent with a prompt. The only keys pressed are those that trust Codex's new hooks. */
  async start() {
    await this.#tmux("new-session", "-d", "-x", "140", "-y", "50", `${this.agent} 'Work through Crewlist'`);
    if (this.agent === "claude") return;
    await becomes(async () => (await this.screen()).includes("Trust all and continue"), true);
    await this.#tmux("send-keys", "Down");
    await becomes(async () => /› 2\./.test(await this.screen()), true);
    await this.#tmux("send-keys", "Enter");
  }

  /** Presses Esc in the middle of a turn. */
  async interrupt() {
    await this.#tmux("send-keys", "Escape");
    await becomes(async () => /interrupted/i.test(await this.screen()), true);
    Object.assign(this.model.turns[this.model.turns.length - 1], { isOver: true });
  }

  /** @param {string} prompt */
  async type(prompt) {
    await this.#tmux("send-keys", "-l", prompt);
    await becomes(async () => (await this.screen()).includes(prompt), true);
    const turns = this.model.turns.length;
    // Codex takes an Enter that follows other keys at once for a part of a paste.
    const submit = () => sleep(300).then(() => this.#tmux("send-keys", "Enter"));
    await becomes(() => submit().then(() => this.model.turns.length > turns), true);
  }

  /** @param {number} count Waits until so many turns have ended. */
  async ends(count) {
    await becomes(async () => this.model.ended, count).catch(async (error) => {
      const told = JSON.stringify(this.model.turns.at(-1)?.told.slice(-3));
      throw new Error(`${error.message}\n${await this.screen()}\n${told?.slice(-3000)}`);
    });
  }

  /** Closes the terminal. Codex's daemon and its updater outlive that, and are ended by their ids. */
  async quit() {
    await this.#tmux("kill-server").catch(() => {});
    for (const name of ["daemon-updater.pid", "daemon.pid"]) {
      const noted = await readFile(join(this.home, ".codex/app-server-daemon", name), "utf8").catch(() => null);
      try {
        if (noted) process.kill(JSON.parse(noted).pid, "SIGKILL");
      } catch {
        // It has ended already.
      }
    }
  }

  async close() {
    await Promise.all(this.#children.filter((child) => child.kill()).map((child) => once(child, "exit")));
    await this.quit();
    this.model.close();
    await rm(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
