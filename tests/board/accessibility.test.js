// axe on every page, in light at a desk and in dark on a small phone.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { Server } from "../rig/server.js";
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

const ALL_RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];
/** The markup is the same, so the second look takes only the rules that colour and width affect. */
const RULES_OF_LOOKS = [
  "color-contrast",
  "link-in-text-block",
  "target-size",
  "scrollable-region-focusable",
  "button-name",
  "link-name",
];

/** Runs in the page: what axe finds, and what does not fit the window. */
async function inspect(runOnly) {
  const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"] });
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );

  for (const part of document.querySelectorAll("html, .scroller")) {
    const isDiagram = part.querySelector(":scope > :is(.lanes, .graph, .view-table)");
    if (!isDiagram && part.scrollWidth > part.clientWidth) found.push("scrolls sideways");
  }
  for (const menu of document.querySelectorAll("details.menu")) {
    menu.open = true;
    const { left, right } = menu.querySelector(".menu-body").getBoundingClientRect();
    menu.open = false;
    if (left < 0 || right > innerWidth) found.push(`a menu is cut off: ${menu.textContent}`);
  }
  return found;
}

/** The faults of the page as it stands, in both looks. */
async function faults(where) {
  const { page } = stage;
  const found = [];
  for (const [colorScheme, width, rules] of [
    ["dark", 360, RULES_OF_LOOKS],
    ["light", 1440, ALL_RULES],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const here = await page.evaluate(inspect, rules);
    found.push(...here.map((fault) => `${where}, ${colorScheme} at ${width} px: ${fault}`));
  }
  return found;
}

async function checkPages(addresses, status = 200) {
  const found = [];
  for (const address of addresses) {
    assert.equal((await stage.page.goto(address)).status(), status, address);
    found.push(...(await faults(address)));
  }
  assert.deepEqual(found, []);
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

test("a project's pages", async () => {
  const { path, keys } = sample;
  const pages = [
    ...["", "/review", "/agents", "/activity", "/figures", "/plan", "/connect", "/import", "/lists/backlog"],
    ...["/rules", "/runs", "/views", "/views/Sprint board", "/views/By area", "/views/Tax"],
    ...[keys.refunds, keys.dates, keys.retry].map((key) => `/items/${key}`),
  ];
  await checkPages(["/", "/p/local/work", ...pages.map((rest) => path + rest)]);
});

test("settings", async () => {
  const ofOrg = ["members", "projects", "projects/ledger", "access", "forges", "webhooks", "usage", "audit"];
  ofOrg.push("projects/ledger/access", "sign-in", "figures");
  await checkPages([
    ...["/settings", "/settings/security", "/settings/tokens", "/settings/connections", "/o/local"],
    ...ofOrg.map((rest) => `/o/local/${rest}`),
  ]);
});

test("dialogs", async () => {
  const { page } = stage;
  await page.goto(`${sample.path}/agents`);
  for (const key of ["Control+k", "?", "c"]) {
    await page.keyboard.press(key);
    await page.getByRole("dialog").waitFor();
    assert.deepEqual(await faults(`the dialog of ${key}`), []);
    await page.keyboard.press("Escape");
  }
});

test("errors", async () => {
  await checkPages(["/nowhere", `${sample.path}/views/None`], 404);
  await checkPages(["/reset?code=spent"], 410);
  await checkPages([`${sample.path}/lists/backlog?status=odd`], 422);
});

test("the ways in", async (t) => {
  const invited = await stage.context.request.post("/o/local/invitations", {
    form: { email: "sam@example.com" },
  });
  const [invitation] = (await invited.text()).match(/\/invite\?code=[\w-]+/);
  await checkPages(["/device", await consentPage(), invitation]);

  await stage.context.clearCookies();
  const reset = await stage.server.admin(["reset-link", "--email", "me@crewlist.localhost"]);
  // Only a first start gives a welcome link, and the stage has spent its own.
  const fresh = await Server.start();
  t.after(() => fresh.close());
  await checkPages([fresh.link, invitation, reset, "/sign-up", "/forgot", "/login"]);
  const { page } = stage;
  await page.getByLabel("E-mail address").fill("me@crewlist.localhost");
  await page.getByLabel("Password").fill("not the password");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
  await page.waitForLoadState();
  assert.deepEqual(await faults("a refused sign-in"), []);
});
