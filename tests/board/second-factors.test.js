// Passkeys with Chromium's virtual authenticator, and an authenticator app's codes by another library.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { TOTP } from "otpauth";
import { launchBrowser } from "../rig/browser.js";
import { freePort } from "../rig/daemons.js";
import { Server } from "../rig/server.js";

const PASSWORD = "a few words in a row";
let server, browser, url;
const errors = [];

before(async () => {
  const port = await freePort();
  // Browsers make no passkey for an IP address.
  url = `http://localhost:${port}`;
  [server, browser] = await Promise.all([Server.start({ CREWLIST_LISTEN: `127.0.0.1:${port}`, CREWLIST_PUBLIC_URL: url }), launchBrowser()]);
});

after(async () => {
  await browser.close();
  await server.close();
  assert.deepEqual(errors, []);
});

const button = (page, name) => page.getByRole("button", { name, exact: true });
const isIn = async (page) => (await page.request.get("/settings", { maxRedirects: 0 })).status() === 200;

async function device() {
  const context = await browser.newContext({ baseURL: url, reducedMotion: "reduce" });
  context.setDefaultTimeout(60_000);
  context.on("weberror", (thrown) => errors.push(String(thrown.error())));
  context.on("console", (line) => /Content Security Policy/.test(line.text()) && errors.push(line.text()));
  const page = await context.newPage();
  const cdp = await context.newCDPSession(page);
  await cdp.send("WebAuthn.enable");
  const options = { protocol: "ctap2", transport: "internal", hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
  const { authenticatorId } = await cdp.send("WebAuthn.addVirtualAuthenticator", { options });
  return { page, authenticator: (method, more) => cdp.send(`WebAuthn.${method}`, { authenticatorId, ...more }) };
}

async function givePassword(page, email) {
  await page.context().clearCookies();
  await page.goto("/login");
  await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
}

async function giveCode(page, code) {
  await page.getByLabel("Code").fill(code);
  await button(page, "Sign in").click();
}

async function newcomer(name) {
  const email = `${name}@acme.test`;
  await server.admin(["add-user", "--email", email, "--name", name, "--org", name, "--password-stdin"], PASSWORD);
  const { page, authenticator } = await device();
  await givePassword(page, email);
  await page.locator("#switcher").waitFor();
  await page.goto("/settings/security");
  return { email, page, authenticator };
}

const shownCodes = async (page) => (await page.locator("#revealed code").innerText()).split("\n");

test("a passkey is enrolled, signs in, is lost, and is recovered from", async () => {
  const { email, page, authenticator } = await newcomer("ada");
  await page.getByLabel("The new passkey’s name").fill("Old phone");
  await button(page, "Add a passkey").dblclick();
  const codes = await shownCodes(page);
  assert.equal(codes.length, 10);
  assert.equal(await page.locator("[id^=passkey-]").count(), 1);
  await button(page, "Add a passkey").click();
  await page.getByText("has a passkey for your account already").waitFor();

  await page.context().clearCookies();
  await page.goto("/settings/tokens");
  const sent = page.waitForRequest((request) => request.method() === "POST");
  await button(page, "Use a passkey").dblclick();
  await page.getByRole("heading", { name: "New token" }).waitFor();
  // What was sent signs nobody else in.
  const form = { passkey: new URLSearchParams((await sent).postData()).get("passkey") };
  const { page: other } = await device();
  assert.match(await (await other.request.post("/login/passkey", { form })).text(), /sent twice/);
  assert.equal(await isIn(other), false);

  await givePassword(page, email);
  await page.getByRole("heading", { name: "One more step" }).waitFor();
  assert.equal(await isIn(page), false);
  await button(page, "Use a passkey").click();
  await page.locator("#switcher").waitFor();

  // The phone is lost, and its finder can't unlock it.
  await page.context().clearCookies();
  await authenticator("setUserVerified", { isUserVerified: false });
  await page.goto("/login");
  await button(page, "Use a passkey").click();
  await page.getByText("No passkey was given").waitFor();

  await givePassword(other, email);
  await giveCode(other, codes[0]);
  await other.locator("#switcher").waitFor();
  await other.goto("/settings/security");
  await other.getByText("9 codes left").waitFor();
  await button(other, "Add a passkey").click();
  await other.locator("[id^=passkey-]", { hasText: "Chrome on Linux" }).waitFor();
  await other.getByLabel("Change Old phone").click();
  await button(other, "Remove").dblclick();
  await other.getByText("Removed the passkey").waitFor();

  await authenticator("setUserVerified", { isUserVerified: true });
  await button(page, "Use a passkey").click();
  await page.getByText("not known here, or was removed").waitFor();
  await other.context().clearCookies();
  await other.goto("/login");
  await button(other, "Use a passkey").click();
  await other.locator("#switcher").waitFor();
});

test("a reset takes the account's own passkey", async () => {
  const people = [await newcomer("bo"), await newcomer("cy")];
  for (const { page } of people) {
    await button(page, "Add a passkey").click();
    await shownCodes(page);
    await page.context().clearCookies();
  }
  const link = new URL(await server.admin(["reset-link", "--email", people[0].email]));
  for (const [{ page }, outcome] of [[people[1], "text=of another account"], [people[0], "#switcher"]]) {
    await page.goto(link.pathname + link.search);
    await page.getByLabel("New password").fill("another few words");
    await button(page, "Set it with a passkey").click();
    await page.locator(outcome).waitFor();
  }
  assert.deepEqual([await isIn(people[0].page), await isIn(people[1].page)], [true, false]);
});

test("an app's code works once", async () => {
  const { email, page } = await newcomer("di");
  await button(page, "Set one up").click();
  const app = new TOTP({ secret: await page.locator("#authenticator code").innerText() });
  assert.ok(await page.locator("#app-qr svg").isVisible());
  const now = Date.now();
  const [first, next] = [now, now + 30_000].map((timestamp) => app.generate({ timestamp }));
  await page.getByLabel("The code that it shows").fill(first);
  await button(page, "Finish").dblclick();
  assert.equal((await shownCodes(page)).length, 10);

  await givePassword(page, email);
  await giveCode(page, next);
  await page.locator("#switcher").waitFor();
  await givePassword(page, email);
  await giveCode(page, next);
  await page.getByText("That code has been used").waitFor();
  assert.equal(await isIn(page), false);
});
