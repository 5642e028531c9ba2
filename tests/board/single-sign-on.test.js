// Two organisations, each with a real provider of its own: Gitea for acme, and oidc-provider for globex.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser } from "../rig/browser.js";
import { freePort, startDns, startGitea } from "../rig/daemons.js";
import { startProvider } from "../rig/provider.js";
import { Server } from "../rig/server.js";

const PASSWORD = "a long test password";
const OWNERS = { acme: "dana@acme.test", globex: "noor@globex.test" };
const consented = new Set();
let server, browser, gitea, provider, dns, dnsPort;

before(async () => {
  dnsPort = await freePort();
  const settings = { CREWLIST_ALLOW_PRIVATE_URLS: "on", CREWLIST_DNS_SERVER: `127.0.0.1:${dnsPort}` };
  [server, browser, gitea] = await Promise.all([Server.start(settings), launchBrowser(), startGitea()]);
  provider = await startProvider(`${server.url}/sso/globex/callback`);
  for (const [org, email] of Object.entries(OWNERS)) {
    await addUser(email, org);
    await server.admin(["add-project", "--org", org, "--name", "Plans"]);
  }
});

after(async () => {
  provider.close();
  await Promise.all([browser.close(), gitea.close(), dns?.close()]);
  await server.close();
});

const addUser = (email, org) => server.admin(["add-user", "--email", email, "--name", email.split("@")[0], "--org", org, "--password-stdin"], PASSWORD);
const button = (page, name) => page.getByRole("button", { name, exact: true });
const status = async (page, path) => (await page.request.get(path, { maxRedirects: 0 })).status();
const opens = async (page) => ({ acme: (await status(page, "/o/acme")) === 200, globex: (await status(page, "/o/globex")) === 200 });
const adminToken = async (page) => (await page.request.post("/settings/tokens", { form: { name: "Mine", scope: "admin", days: "30" } })).text();
const NEITHER = { acme: false, globex: false };

async function newPage() {
  const context = await browser.newContext({ baseURL: server.url, reducedMotion: "reduce" });
  context.setDefaultTimeout(60_000);
  return context.newPage();
}

async function withPassword(email) {
  const page = await newPage();
  await page.request.post("/login", { form: { email, password: PASSWORD } });
  return page;
}

/** Each takes a page that is on its way to the provider, and ends when that is back. */
const VOUCH = {
  async acme(page, email) {
    const username = email.replace(/\W/g, "-");
    const known = await gitea.ask("GET", "/admin/users");
    if (!known.some((user) => user.email === email)) await gitea.ask("POST", "/admin/users", { username, email, password: PASSWORD, must_change_password: false });
    await page.locator("#user_name").fill(email);
    await page.locator("#password").fill(PASSWORD);
    await page.keyboard.press("Enter");
    // Gitea asks each user once whether Crewlist may know them.
    if (!consented.has(email)) await page.locator("#authorize-app").click();
    consented.add(email);
    await page.waitForURL(`${server.url}/**`);
  },
  async globex(page, email) {
    await page.getByLabel("Who").fill(email);
    await button(page, "Vouch").click();
    await page.waitForURL(`${server.url}/**`);
  },
};

async function through(org, email) {
  const page = await newPage();
  await page.goto(`/sso/${org}`);
  await VOUCH[org](page, email);
  return page;
}

test("each owner proves a domain and brings a provider, on the board", async () => {
  const callback = `${server.url}/sso/acme/callback`;
  const app = await gitea.ask("POST", "/user/applications/oauth2", { name: "Crewlist", redirect_uris: [callback], confidential_client: true, skip_secondary_authorization: true });
  const providers = { acme: { issuer: gitea.url, clientId: app.client_id, clientSecret: app.client_secret }, globex: provider };
  const [pages, records] = [{}, []];
  for (const [org, { issuer, clientId, clientSecret }] of Object.entries(providers)) {
    const page = (pages[org] = await withPassword(OWNERS[org]));
    await page.goto(`/o/${org}/sign-in`);
    await page.getByLabel("Domain", { exact: true }).fill(`${org}.test`);
    await button(page, "Add").click();
    const [recordName, recordValue] = await page.locator(`[id="domain-${org}.test"]`).waitFor().then(() => page.locator("#domains code").allInnerTexts());
    records.push({ recordName, recordValue });
    await page.getByLabel("Issuer").fill(`${issuer}/.well-known/openid-configuration`);
    await page.getByLabel("Client id").fill(clientId);
    await page.getByLabel("Client secret").fill(clientSecret);
    await button(page, "Save the provider").click();
    await page.getByRole("link", { name: "Go through it" }).waitFor();
  }
  dns = await startDns(dnsPort, records);
  for (const page of Object.values(pages)) {
    await button(page, "Check the record").click();
    await page.getByText("Proved", { exact: true }).waitFor();
  }
});

test("a newcomer of each domain joins that organisation, and only that", async () => {
  for (const org of Object.keys(OWNERS)) {
    const page = await newPage();
    await page.goto("/login");
    await page.getByRole("link", { name: "Single sign-on" }).click();
    await page.getByLabel("E-mail address").fill(`ines@${org}.test`);
    await button(page, "Continue").click();
    await VOUCH[org](page, `ines@${org}.test`);
    assert.deepEqual(await opens(page), { ...NEITHER, [org]: true });
    assert.match(await adminToken(page), /crw_/);
  }
});

for (const [org, other] of [["acme", "globex"], ["globex", "acme"]]) {
  test(`${org}'s provider signs nobody in to ${other}, and takes over no account`, async () => {
    for (const email of [OWNERS[other], `ines@${other}.test`, `stranger@${other}.test`]) {
      const page = await through(org, email);
      await page.getByText(`has not proved ${other}.test`).waitFor();
      assert.deepEqual(await opens(page), NEITHER);
    }

    // A member of the other organisation, whose address is in this one's domain.
    const email = `lee@${org}.test`;
    await addUser(email, other);
    const claimed = await through(org, email);
    await claimed.getByText("which no provider can claim").waitFor();
    assert.deepEqual(await opens(claimed), NEITHER);

    // Even once Lee has tied the two together, the provider's word opens only its own.
    const lee = await withPassword(email);
    await lee.goto(`/sso/${org}`);
    await button(lee, "Continue").click();
    await VOUCH[org](lee, email);
    assert.deepEqual(await opens(lee), { acme: true, globex: true });
    assert.deepEqual(await opens(await through(org, email)), { ...NEITHER, [org]: true });
  });

  test(`an answer of ${org}'s provider is not taken at ${other}'s callback`, async () => {
    const page = await newPage();
    await page.goto(`/sso/${org}`);
    const [flow] = (await page.context().cookies()).filter(({ name }) => name === "crewlist-trip");
    await page.context().clearCookies({ name: flow.name });
    await VOUCH[org](page, `ines@${org}.test`);
    const answer = page.url();
    await page.context().addCookies([flow]);
    await page.goto(answer.replace(`/sso/${org}/`, `/sso/${other}/`));
    assert.deepEqual(await opens(page), NEITHER);
    await page.goto(answer);
    assert.deepEqual(await opens(page), { ...NEITHER, [org]: true });
  });
}

test("a provider that lets a known browser in unasked gives no fresh sign-in", async () => {
  const page = await through("globex", "ines@globex.test");
  // Signed out here, and still known there since an hour ago.
  await provider.ageSessions(3600);
  await page.context().clearCookies({ name: "crewlist" });
  await page.goto("/sso/globex");
  assert.equal((await opens(page)).globex, true);
  assert.match(await adminToken(page), /your provider has not said/);

  // Asked again, but the request is changed on its way.
  const asked = new URL((await page.request.get("/sso/globex", { maxRedirects: 0 })).headers().location);
  for (const name of ["prompt", "max_age"]) asked.searchParams.delete(name);
  await page.goto(asked.href);
  assert.match(await adminToken(page), /your provider has not said/);

  await page.goto("/sso/globex");
  await VOUCH.globex(page, "ines@globex.test");
  assert.match(await adminToken(page), /crw_/);
});

test("once it is required, a password leads on to the provider, and the owner gets in without", async () => {
  const noor = await withPassword(OWNERS.globex);
  await noor.goto("/o/globex/sign-in");
  await noor.getByRole("link", { name: "Go through it" }).click();
  await button(noor, "Continue").click();
  await VOUCH.globex(noor, OWNERS.globex);
  await noor.getByLabel("Require single sign-on").check();
  await button(noor, "Save").click();
  await noor.getByText("Saved", { exact: true }).waitFor();

  const lee = await withPassword("lee@globex.test");
  await lee.goto("/o/globex/members");
  await button(lee, "Continue").click();
  await VOUCH.globex(lee, "lee@globex.test");
  assert.equal(new URL(lee.url()).pathname, "/o/globex/members");
  provider.close();
  assert.equal((await opens(await withPassword(OWNERS.globex))).globex, true);
  assert.equal((await opens(await withPassword("lee@globex.test"))).globex, false);
});
