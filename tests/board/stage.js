// A server with a signed-in browser, and agents that call its tools.
import assert from "node:assert/strict";

import { launchBrowser } from "../rig/browser.js";
import { Server } from "../rig/server.js";
import { Agent } from "./agent.js";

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
   * @param {{ arrivalsWait?: boolean }} [person] By default, "2 new" is clicked as it appears,
   *   since a test's pointer rests wherever it last clicked.
   */
  static async open(settings = {}, { arrivalsWait = false } = {}) {
    const starting = Server.start({ USER: "Dana", CREWLIST_RATE_LIMIT: "0", ...settings });
    const [server, browser] = await Promise.all([starting, launchBrowser()]);
    if (!arrivalsWait) showArrivalsIn(browser);
    const context = await browser.newContext({
      baseURL: server.url,
      viewport: { width: 1440, height: 900 },
      // Without a graphics card, animations cost more than the tests do.
      reducedMotion: "reduce",
    });
    context.setDefaultTimeout(60_000);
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

/** @param {import("playwright-core").Browser} browser */
function showArrivalsIn(browser) {
  const newContext = browser.newContext.bind(browser);
  browser.newContext = async (options) => {
    const context = await newContext(options);
    await context.addInitScript(() => {
      /** @type {HTMLElement | null} */
      let clicked = null;
      new MutationObserver(() => {
        const button = document.getElementById("arrivals");
        if (button !== clicked) (clicked = button)?.click();
      }).observe(document, { childList: true, subtree: true });
    });
    return context;
  };
}

/**
 * Waits until `read` gives what is expected.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected
 * @param {number} [seconds]
 */
export async function becomes(read, expected, seconds = 60) {
  for (let tries = seconds * 10; ; tries--) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (tries === 0) throw error;
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
}
