// Revoking a token and removing a member, with the choice of what to keep.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Stage } from "./stage.js";

/** @type {Stage} */
let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

/**
 * Runs a mutation with a token, or else as the signed-in person.
 * @param {string} field
 * @param {string} [token]
 */
async function mutate(field, token) {
  const answer = await stage.context.request.post("/graphql", {
    data: { query: `mutation { done: ${field} }` },
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  return (await answer.json()).data.done;
}

/** @param {string} token */
async function works(token) {
  const headers = { authorization: `Bearer ${token}` };
  return (await fetch(`${stage.server.url}/api/v1/me`, { headers })).ok;
}

test("revoking a token asks which of those that it made to keep", async () => {
  const leaked = await mutate(`createToken(name: "leaked", scope: ADMIN) { secret }`);
  const known = await mutate(`createToken(name: "known") { secret }`, leaked.secret);
  const strange = await mutate(`createToken(name: "strange") { secret }`, leaked.secret);

  const page = await stage.visit("/settings/tokens");
  await page.getByLabel("Change leaked").click();
  await page.getByRole("link", { name: "Revoke" }).click();
  await page.getByLabel('Keep: Token "known"').check();
  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByText('This stopped working: Token "strange"').waitFor();
  await page.getByRole("heading", { name: "Your tokens" }).waitFor();
  assert.deepEqual(await Promise.all([leaked, known, strange].map((it) => works(it.secret))), [false, true, false]);
});

test("removing an admin pauses a token that they made, until it is switched on", async () => {
  /** @type {(name: string, maker?: string) => Promise<string>} */
  const serviceToken = async (name, maker) => {
    const { id } = await mutate(`addServiceAccount(org: "local", name: "${name}", role: ADMIN) { id }`);
    const whose = `org: "local", serviceAccount: "${id}"`;
    return (await mutate(`createToken(name: "${name} job", scope: ADMIN, ${whose}) { secret }`, maker)).secret;
  };
  const deploys = await serviceToken("Deploy", await serviceToken("Setup"));

  const page = await stage.visit("/o/local/members");
  await page.getByLabel("Change Setup").click();
  await page.getByRole("link", { name: "Remove from the organisation" }).click();
  await page.getByLabel('Keep: Token "Deploy job"').waitFor();
  await page.getByRole("button", { name: "Remove from the organisation" }).click();
  await page.getByRole("heading", { name: "2 members" }).waitFor();
  assert.equal(await works(deploys), false);

  await stage.visit("/o/local/access");
  await page.getByRole("button", { name: "Switch on Deploy job" }).click();
  await page.getByText("It works again").waitFor();
  assert.equal(await works(deploys), true);
});
