// Nodes behind one address, and their first user in a browser that takes notices.
import { Agent } from "../board/agent.js";
import { becomes } from "../board/stage.js";
import { Balancer } from "../rig/balancer.js";
import { launchProfile } from "../rig/browser.js";
import { startRedis } from "../rig/daemons.js";
import { PushService } from "../rig/push.js";
import { Server } from "../rig/server.js";

/**
 * The first node keeps Postgres. The address leads to the other two, which may be killed.
 * @param {Record<string, string>} [more] Settings.
 */
export async function openSite(more = {}) {
  const [balancer, redis] = await Promise.all([Balancer.start(), startRedis()]);
  const { url } = balancer;
  const settings = { USER: "Dana", CREWLIST_PUBLIC_URL: url, REDIS_URL: redis.url, CREWLIST_ALLOW_PRIVATE_URLS: "true", ...more };
  const [first, browser] = await Promise.all([Server.start(settings), launchProfile(url)]);
  const nodes = await Promise.all([first.sibling(settings), first.sibling(settings)]);
  balancer.nodes = nodes.map((node) => node.url);
  browser.setDefaultTimeout(60_000);
  const [page, push] = [browser.pages()[0], await PushService.serve(browser, url)];
  await page.goto(first.link);
  await page.getByRole("button", { name: "Open the board" }).click();
  await page.getByRole("heading", { name: "Needs you", exact: true }).waitFor();
  const { token } = first;

  return {
    url,
    token,
    project: "local/work",
    balancer,
    nodes,
    page,
    push,
    /** @param {string} name */
    agent: (name) => new Agent(`${url}/p/local/work/mcp`, token, name),

    /** Takes the offer that a question brings. A real click would hold notices back for a while. */
    async turnOnPush() {
      const asker = this.agent("first");
      const key = await asker.add("Is anybody there?", { kind: "question" });
      await page.locator("#push-offer").getByRole("button", { name: "Turn on notices" }).dispatchEvent("click");
      await page.getByText("Notices are on in this browser.").waitFor();
      await asker.call("edit", { key, delete: true });
      await becomes(() => page.locator("#push-offer").isVisible(), false);
    },

    /** The nodes that have been asked to wait for a wake, in order. */
    waits: () => balancer.requests.filter(({ path }) => path.endsWith("/wakes")).map(({ node }) => node),

    async close() {
      await browser.close();
      await Promise.all(nodes.map((node) => node.stop()));
      await Promise.all([first.close(), redis.close()]);
      balancer.close();
      push.close();
    },
  };
}
