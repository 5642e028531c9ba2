// A server with a signed-in browser, and agents that call its tools.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { launchBrowser } from "../rig/browser.js";
import { Server } from "../rig/server.js";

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
   * The whole reply to a call that must not be refused.
   * @param {string} name
   * @param {object} [args]
   * @returns {Promise<string>}
   */
  async call(name, args = {}) {
    const response = await fetch(this.url, {
      method: "POST",
      headers: {
        Accept: "application/json, text/event-stream",
        Authorization: `Bearer ${this.token}`,
        "Content-Type": "application/json",
        "Crewlist-Agent": this.name,
        "Crewlist-Session": this.#session,
        "Mcp-Protocol-Version": "2025-11-25",
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: args },
      }),
    });
    const body = await response.text();
    assert.equal(response.status, 200, body);
    /** @type {{ content: { text: string }[], isError?: boolean }} */
    const result = JSON.parse(body).result;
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

export class Stage {
  /**
   * What the pages threw, and what their content security policy stopped.
   * @type {string[]}
   */
  errors = [];
  #projects = 0;

  /**
   * @param {Server} server
   * @param {import("playwright-core").Browser} browser
   * @param {import("playwright-core").BrowserContext} context
   */
  constructor(server, browser, context) {
    this.server = server;
    this.browser = browser;
    this.context = context;
  }

  /**
   * Starts a server, and follows its first-start link. End it with `close`.
   * @param {Record<string, string>} [settings]
   */
  static async open(settings = {}) {
    const starting = Server.start({ USER: "Dana", CREWLIST_RATE_LIMIT: "0", ...settings });
    const [server, browser] = await Promise.all([starting, launchBrowser()]);
    const context = await browser.newContext({
      baseURL: server.url,
      viewport: { width: 1440, height: 900 },
    });
    context.setDefaultTimeout(30_000);
    const stage = new Stage(server, browser, context);
    context.on("weberror", (thrown) => stage.errors.push(String(thrown.error())));
    context.on(
      "console",
      (line) => /Content Security Policy/.test(line.text()) && stage.errors.push(line.text()),
    );
    const page = await context.newPage();
    await page.goto(server.link);
    await page.getByRole("button", { name: "Open the board" }).click();
    await page.getByRole("heading", { name: "Needs you", exact: true }).waitFor();
    return stage;
  }

  /** The one tab. */
  get page() {
    return this.context.pages()[0];
  }

  /**
   * Starts a project. Gives its path on the board, and two agents in it.
   * @param {string} [name]
   */
  async project(name = `Project ${++this.#projects}`) {
    await new Agent(`${this.server.url}/mcp`, this.server.token, "setup").call("new_project", {
      name,
    });
    const path = `/p/local/${name.toLowerCase().replaceAll(" ", "-")}`;
    const agent = (/** @type {string} */ name) =>
      new Agent(`${this.server.url}${path}/mcp`, this.server.token, name);
    return { path, claude: agent("claude"), codex: agent("codex") };
  }

  /**
   * Opens a page, and marks it so that `wasReloaded` can tell.
   * @param {string} path
   */
  async visit(path) {
    await this.page.goto(path);
    await this.page.evaluate(() => Object.assign(window, { original: true }) && null);
    return this.page;
  }

  wasReloaded() {
    return this.page.evaluate(() => !("original" in window));
  }

  async close() {
    await this.browser.close();
    await this.server.close();
    assert.deepEqual(this.errors, []);
  }
}

/**
 * Waits until `read` gives what is expected.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected
 */
export async function becomes(read, expected) {
  for (let tries = 200; ; tries--) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (tries === 0) throw error;
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
}
