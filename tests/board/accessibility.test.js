// axe on every page, in light at a desk and in dark on a small phone.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { sampleProject } from "./sample.js";
import { Stage } from "./stage.js";

let stage;
let sample;
before(async () => {
  stage = await Stage.open({ CREWLIST_SIGNUP: "open" });
  sample = await sampleProject(stage);
  await stage.context.addInitScript(axe.source);
});
after(() => stage.close());

/** What axe finds serious, and whether the page is wider than its window. */
function faults(where) {
  return stage.page.evaluate(async (where) => {
    const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];
    const { violations } = await window.axe.run({ runOnly: tags, resultTypes: ["violations"] });
    const found = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.slice(0, 2).map((node) => `${where}: ${id}: ${node.html} ${node.failureSummary}`),
      );
    const scrollers = [document.documentElement, ...document.querySelectorAll(".scroller")];
    const isDiagram = document.querySelector(".lanes, .graph, .view-table");
    const tooWide = !isDiagram && scrollers.some((part) => part.scrollWidth > part.clientWidth);
    return tooWide ? [...found, `${where}: scrolls sideways`] : found;
  }, where);
}

/** The address at which an app asks for access. */
async function consentPage() {
  const redirect_uri = "http://127.0.0.1/callback";
  const data = { client_name: "An editor", redirect_uris: [redirect_uri] };
  const registered = await stage.context.request.post("/oauth/register", { data });
  const { client_id } = await registered.json();
  const proof = { code_challenge: "A".repeat(43), code_challenge_method: "S256" };
  const query = { response_type: "code", client_id, redirect_uri, ...proof };
  return `/oauth/authorize?${new URLSearchParams(query)}`;
}

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 360],
]) {
  test(`nothing serious in ${colorScheme} at ${width} px`, async () => {
    const { page } = stage;
    const { path, keys } = sample;
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 900 });
    const inProject = [
      ...[
        "",
        "/review",
        "/agents",
        "/activity",
        "/plan",
        "/connect",
        "/import",
        "/lists/backlog",
        "/views",
      ],
      ...["/views/Sprint board", "/views/By area", "/views/Tax"],
      ...[keys.refunds, keys.dates, keys.retry].map((key) => `/items/${key}`),
    ];
    const inOrg = [
      "",
      "/members",
      "/projects",
      "/projects/ledger",
      "/access",
      "/webhooks",
      "/usage",
      "/audit",
    ];
    const addresses = [
      ...[
        "/",
        "/p/local/work",
        "/settings",
        "/settings/tokens",
        "/settings/connections",
        "/sign-up",
        "/forgot",
        "/device",
        await consentPage(),
      ],
      ...inProject.map((rest) => path + rest),
      ...inOrg.map((rest) => `/o/local${rest}`),
    ];
    const found = [];
    for (const address of addresses) {
      assert.equal((await page.goto(address)).status(), 200, address);
      found.push(...(await faults(address)));
    }

    await page.goto(`${path}/review`);
    for (const key of ["Control+k", "?", "c"]) {
      await page.keyboard.press(key);
      await page.getByRole("dialog").waitFor();
      found.push(...(await faults(`the dialog of ${key}`)));
      await page.keyboard.press("Escape");
    }

    const cookies = await stage.context.cookies();
    await stage.context.clearCookies();
    await page.goto(path);
    await page.getByLabel("E-mail address").fill("me@crewlist.localhost");
    await page.getByLabel("Password").fill("not the password");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").waitFor();
    found.push(...(await faults("a refused sign-in")));
    await stage.context.addCookies(cookies);
    assert.deepEqual(found, []);
  });
}
