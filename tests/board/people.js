// Other people on a stage's server, each in a browser of their own, and apps that they connect.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

export const PASSWORD = "a long test password";

const VERIFIER = "v".repeat(43);

/** @typedef {import("playwright-core").Page} Page */

/**
 * Runs one GraphQL mutation as whoever is signed in on the page.
 * @param {Page} page
 * @param {string} field
 */
export async function mutate(page, field) {
  const data = { query: `mutation { done: ${field} }` };
  const answer = await (await page.request.post("/graphql", { data })).json();
  assert.equal(answer.errors, undefined);
  return answer.data.done;
}

/**
 * A tab of a browser in which nobody is signed in.
 * @param {import("./stage.js").Stage} stage
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function newBrowser(stage, options = {}) {
  const baseURL = stage.server.url;
  const context = await stage.browser.newContext({ baseURL, reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(60_000);
  context.on("weberror", (thrown) => stage.errors.push(String(thrown.error())));
  return context.newPage();
}

/**
 * Fills in the form for a new account, and sends it.
 * @param {Page} page
 * @param {string} name
 */
export async function makeAccount(page, name) {
  await page.getByLabel("Your name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: /^Make account/ }).click();
}

/**
 * Invites a member to the stage's organisation, and gives the tab in which they joined.
 * @param {import("./stage.js").Stage} stage
 * @param {string} name
 * @param {string[]} [projects] The paths on the board of those that they edit.
 */
export async function newMember(stage, name, projects = []) {
  const email = `${name.toLowerCase()}@example.com`;
  const on = projects.map((path) => `{ project: "${path.split("/").at(-1)}", role: EDITOR }`);
  const invitation = `inviteMember(org: "local", email: "${email}", projects: [${on}]) { link }`;
  const page = await newBrowser(stage);
  await page.goto((await mutate(stage.page, invitation)).link);
  await makeAccount(page, name);
  await page.locator("#app").waitFor();
  return page;
}

/**
 * Registers an app. Gives the address at which it asks for access, and a way to finish connecting.
 * @param {import("./stage.js").Stage} stage
 * @param {string} name
 */
export async function newApp(stage, name) {
  const { request } = stage.context;
  // The board's own page for an unknown address is where the browser lands.
  const redirect_uri = `${stage.server.url}/callback`;
  const data = { client_name: name, redirect_uris: [redirect_uri], token_endpoint_auth_method: "none" };
  const { client_id } = await (await request.post("/oauth/register", { data })).json();
  const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
  const query = { response_type: "code", client_id, redirect_uri, code_challenge, code_challenge_method: "S256" };
  return {
    address: `/oauth/authorize?${new URLSearchParams(query)}`,
    /** @param {Page} page It shows the app's consent page. */
    async allow(page) {
      await page.getByRole("heading", { name: `Connect ${name}?` }).waitFor();
      await page.getByRole("button", { name: "Allow" }).click();
      await page.waitForURL(/\/callback\?/);
      const code = new URL(page.url()).searchParams.get("code") ?? "";
      const form = { grant_type: "authorization_code", code, client_id, redirect_uri, code_verifier: VERIFIER };
      const answer = await request.post("/oauth/token", { form });
      assert.equal(answer.status(), 200, await answer.text());
    },
  };
}
