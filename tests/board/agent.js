// An agent that calls the tools, and reports as the program does.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

/** @type {(command: string, kind: string, outcome: string, count?: string) => object} */
export const ran = (command, kind, outcome, count) => ({
  type: "run",
  checks: [{ command, kind, outcome }],
  counting_line: count,
});

/** @type {(...paths: string[]) => object} */
export const edited = (...paths) => ({ type: "edited", paths });

/** One agent's session at an MCP address. */
export class Agent {
  #session = randomUUID();

  /** @param {string} url @param {string} token @param {string} name */
  constructor(url, token, name) {
    this.url = url;
    this.token = token;
    this.name = name;
  }

  /**
   * @param {string} url
   * @param {object} [body] Without one, it is a GET.
   */
  async #send(url, body) {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: {
        Accept: "application/json, text/event-stream",
        Authorization: `Bearer ${this.token}`,
        "Content-Type": "application/json",
        "Crewlist-Agent": this.name,
        "Crewlist-Session": this.#session,
        "Mcp-Protocol-Version": "2025-11-25",
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, text);
    return text && JSON.parse(text);
  }

  /**
   * The whole reply to a call that must not be refused.
   * @param {string} name
   * @param {object} [args]
   * @returns {Promise<string>}
   */
  async call(name, args = {}) {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
    /** @type {{ content: { text: string }[], isError?: boolean }} */
    const result = (await this.#send(this.url, call)).result;
    const text = result.content.map((block) => block.text).join("\n");
    assert.ok(!result.isError, text);
    return text;
  }

  /**
   * Adds an item, and gives its key.
   * @param {string} title
   * @param {object} [more]
   */
  async add(title, more = {}) {
    return (await this.call("add", { title, ...more })).match(/[A-Z]-\w{4}/)?.[0] ?? "";
  }

  /**
   * Does a task on a branch and ticks it, reporting what the program would have seen.
   * @param {string} key
   * @param {{ branch: string, seen?: object[], note?: string, git?: object }} work
   *   `git` is what then becomes of the branch.
   */
  async finish(key, { branch, seen = [], note, git }) {
    await this.call("claim", { key, force: true });
    await this.report(branch, seen);
    await this.call("tick", { key, note });
    if (!git) return;
    const { tasks } = await this.#send(this.#rest("branches"));
    await this.#send(this.#rest("branches"), { tasks: [{ ...tasks.at(-1), ...git }] });
  }

  /** @param {string} branch @param {object[]} [all] */
  async report(branch, all = []) {
    const folder = { checkout: "ledger", checkout_id: this.name, clone_id: "clone" };
    const batch = { watching: true, place: { ...folder, branch, head: "a".repeat(40) } };
    let { now } = await this.#send(this.#rest("reports"), batch);
    for (const seen of all) {
      const reports = [{ id: randomUUID(), at: now, seen }];
      ({ now } = await this.#send(this.#rest("reports"), { ...batch, reports }));
    }
  }

  /** Ends the session, as the program does when its agent exits. */
  async end() {
    await this.#send(this.#rest("reports"), { ended: true });
  }

  /** @param {string} route */
  #rest(route) {
    return this.url.replace(/\/p\/(.+)\/mcp$/, `/api/v1/projects/$1/${route}`);
  }

  /**
   * Waits until the news has these words.
   * @param {RegExp} words
   */
  async hears(words) {
    let heard = "";
    for (let round = 0; round < 6 && !words.test(heard); round++) {
      heard += await this.call("news", { wait: 5 });
    }
    assert.match(heard, words);
  }
}
