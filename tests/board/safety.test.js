// Users' text stays text, and other sites can change nothing.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";

import { Agent, edited, ran } from "./agent.js";
import { Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const MARKUP = `"'><img src=x id=planted onerror=alert(1)>`;
const NOTE = [
  `<script id=planted>alert(1)</script>`,
  `[one](javascript:alert(1)) [two](JaVaScRiPt:alert(1)) <javascript:alert(1)> [three](data:text/html,x)`,
  `![pixel](http://127.0.0.1/pixel.png) [fine](https://example.com/?a="b) **bold** <a href="javascript:alert(1)">four</a>`,
  `| a |\n|:-:|\n| b |`,
].join("\n\n");

test("markup in titles, notes, fields and names stays text on every page", async () => {
  const { path } = await stage.project();
  const agent = new Agent(`${stage.server.url}${path}/mcp`, stage.server.token, MARKUP);
  const hostile = {
    body: NOTE,
    section: MARKUP,
    fields: { "<b>": MARKUP, url: "javascript:alert(1)" },
  };
  const question = await agent.add(MARKUP, {
    ...hostile,
    kind: "question",
    options: [MARKUP, `x: ${MARKUP}`],
  });
  const task = await agent.add(MARKUP, { ...hostile, needs: [question] });
  await agent.call("claim", { key: task, force: true });
  const pull = { number: 7, state: "open", url: "javascript:alert(1)" };
  await agent.finish(await agent.add(MARKUP), {
    branch: MARKUP,
    seen: [ran(MARKUP, "test", "passed", MARKUP), edited(MARKUP)],
    note: NOTE,
    git: { pull_request: { ...pull, ci: { state: "red", failing: [MARKUP] } } },
  });
  await agent.call("view", { name: MARKUP, layout: "board", group_by: "<b>" });
  await agent.call("view", { name: "table", layout: "table" });
  for (const form of ["/settings/tokens", "/settings/name", "/o/local"]) {
    assert.ok((await stage.context.request.post(form, { form: { name: MARKUP } })).ok());
  }

  const { page } = stage;
  page.on("dialog", (dialog) => stage.errors.push(dialog.message()));
  const ours = [
    "",
    "/review",
    "/agents",
    "/activity",
    "/plan",
    "/lists/backlog",
    "/views",
    "/views/table",
  ];
  const more = [
    `/views/${encodeURIComponent(MARKUP)}`,
    `/lists/backlog?find=${encodeURIComponent(MARKUP)}`,
    `/items/${task}`,
  ];
  for (const address of [
    "/",
    "/settings/tokens",
    "/o/local/audit",
    ...[...ours, ...more].map((rest) => path + rest),
  ]) {
    const response = await page.goto(address);
    assert.equal(response.status(), 200, address);
    assert.match(response.headers()["content-security-policy"], /^default-src 'self';(?!.*unsafe)/);
    assert.ok(
      (await page.locator("main").textContent()).includes(MARKUP) || address.includes("find="),
      address,
    );
    const live =
      "#planted, [onerror], [style], script:not([src]), .prose img, a[href^='javascript:' i], a[href^='data:']";
    assert.equal(await page.locator(live).count(), 0, address);
  }

  const note = page.locator("#panel .prose");
  assert.ok((await note.textContent()).includes("<script id=planted>"));
  assert.equal(await note.locator("strong").last().textContent(), "bold");
  const links = await note.locator("a").evaluateAll((links) => links.map((link) => link.href));
  assert.deepEqual(links, ["http://127.0.0.1/pixel.png", "https://example.com/?a=%22b"]);

  // The script puts titles in toasts and in the palette.
  await page.locator("#panel").getByRole("button", { name: "Delete" }).click();
  await page.locator(".toast").getByText(MARKUP).waitFor();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("planted");
  await page.locator("#palette [data-item]").first().getByText(MARKUP).waitFor();
  assert.equal(await page.locator("#planted").count(), 0);
});

test("the policy stops an inline script", async () => {
  const page = await stage.visit("/");
  const stopped = page.waitForEvent("console", (line) =>
    /Content Security Policy/.test(line.text()),
  );
  await page.evaluate(() => {
    document.body.append(
      Object.assign(document.createElement("script"), { text: "window.ran = true" }),
    );
  });
  await stopped;
  assert.equal(await page.evaluate(() => window.ran), undefined);
  stage.errors.pop();
});

test("a form on another origin changes nothing, though the browser sends the cookie", async (t) => {
  const { path, claude } = await stage.project();
  // Another port of the same host is the same site, so SameSite does not hold the cookie back.
  const other = createServer((_, response) => {
    response.setHeader("Content-Type", "text/html");
    response.end(`<form method="post" action="${stage.server.url}${path}/items">
      <button name="title" value="Forged">Send</button></form>`);
  }).listen(0, "127.0.0.1");
  await once(other, "listening");
  t.after(() => other.close().closeAllConnections());

  const { page } = stage;
  await page.goto(`http://127.0.0.1:${other.address().port}`);
  const answer = page.waitForResponse(/\/items$/);
  await page.getByRole("button").click();
  assert.equal((await answer).status(), 403);
  assert.match(await (await answer).request().headerValue("cookie"), /crewlist=/);
  assert.doesNotMatch(await claude.call("list", { status: "all" }), /Forged/);
});
