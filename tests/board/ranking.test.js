// What comes first in Needs you and on Home, and what Plan draws.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const texts = (selector) => stage.page.locator(selector).allTextContents();
const many = (count, item) => Array.from({ length: count }, (_, n) => item(n));

/** The titles in each of Plan's columns. */
async function steps() {
  const nodes = await stage.page
    .locator("#graph foreignObject")
    .evaluateAll((all) => all.map((node) => [node.x.baseVal.value, node.firstChild.title]));
  const lefts = [...new Set(nodes.map(([x]) => x))];
  return lefts.map((left) => nodes.filter(([x]) => x === left).map(([, title]) => title));
}

test("Needs you and Home rank all that waits, however late it is in its list", async () => {
  const quiet = await stage.project("A quiet one");
  await quiet.claude.add("Elsewhere?", { kind: "question" });
  const { path, claude } = await stage.project();
  const trivial = many(130, (n) => ({ title: `Trivial ${n}?`, kind: "question" }));
  const chores = many(130, (n) => ({ title: `Chore ${n}`, fields: { for: "Dana" } }));
  await claude.call("import", { items: [...trivial, ...chores] });
  await claude.add("Blocked", { needs: [await claude.add("Pay", { kind: "request" })] });
  await claude.add("Urgent?", { kind: "question", fields: { prio: "urgent" } });
  await claude.add("Sign", { fields: { for: "Dana", prio: "high" } });

  for (const query of ["", "?whose=everyone"]) {
    await stage.visit(path + query);
    assert.deepEqual((await texts("article h3")).slice(0, 3), ["Urgent?", "Pay", "Trivial 0?"]);
    assert.deepEqual(await texts("#waiting h2 .count"), ["132"]);
    assert.deepEqual((await texts("#tasks .title")).slice(0, 2), ["Sign", "Chore 0"]);
  }
  await stage.visit("/");
  assert.deepEqual((await texts("#waiting b")).slice(0, 3), ["Urgent?", "Sign", "Pay"]);
});

test("Plan, and what a question holds up, follow parents", async () => {
  const { path, claude } = await stage.project();
  const k = await claude.add("K", { kind: "question" });
  const b = await claude.add("B");
  await claude.add("A", { parent: b, needs: [k] });
  await claude.add("Sibling", { parent: b });
  await claude.add("C", { needs: [b] });
  const page = await stage.visit(`${path}/plan`);
  assert.deepEqual(await steps(), [["K", "Sibling"], ["A"], ["B"], ["C"]]);
  await page.getByText("K holds up the most: 3 tasks").waitFor();
  await stage.visit(path);
  await page.getByText("Holds up 3 tasks").waitFor();
});

test("Plan follows a chain to its start, however far down the list that is", async () => {
  const { path, claude } = await stage.project();
  const link = (n) => ({ ref: `${n}`, title: `Link ${n}`, needs: n > 0 ? [`${n - 1}`] : [] });
  await claude.call("import", { items: many(90, link).reverse() });
  await stage.visit(`${path}/plan`);
  assert.deepEqual(
    await steps(),
    many(72, (n) => [`Link ${n}`]),
  );
});

test("Plan says what it leaves out of a large parent", async () => {
  const { path, claude } = await stage.project();
  const epic = { ref: "epic", title: "Epic", subtasks: many(80, (n) => `Part ${n}`) };
  await claude.call("import", { items: [epic, { title: "Ship", needs: ["epic"] }] });
  const page = await stage.visit(`${path}/plan`);
  assert.deepEqual(await steps(), [many(12, (n) => `Part ${n}`), ["Epic"], ["Ship"]]);
  await page.getByText("68 not drawn").waitFor();
});
