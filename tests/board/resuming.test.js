// An app's request for access outlasts every way round that a person takes to get signed in.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { openMailbox } from "../rig/mailbox.js";
import { makeAccount, mutate, newApp, newBrowser, PASSWORD } from "./people.js";
import { Stage } from "./stage.js";

let stage;
let mailbox;
before(async () => {
  mailbox = await openMailbox();
  stage = await Stage.open({ CREWLIST_SIGNUP: "open", ...mailbox.settings });
});
after(async () => {
  await stage.close();
  mailbox.close();
});

/** A signed-out browser that an app has sent to ask for access. */
async function asked(name) {
  const [app, page] = [await newApp(stage, name), await newBrowser(stage)];
  await page.goto(app.address);
  return { app, page };
}

async function invitation(email) {
  return (await mutate(stage.page, `inviteMember(org: "local", email: "${email}") { link }`)).link;
}

async function setPassword(page) {
  await page.getByLabel("New password").fill(PASSWORD);
  await page.getByRole("button", { name: "Set password" }).click();
}

test("a sign-up by mail, and then a reset by mail", async () => {
  for (const [way, button, mailed, finish] of [
    ["Make an account", "Send the link", "sign-up", (page) => makeAccount(page, "Ines")],
    ["Forgot your password?", "Send a reset link", "reset", setPassword],
  ]) {
    const { app, page } = await asked(`After ${mailed}`);
    await page.getByRole("link", { name: way }).click();
    await page.getByRole("button", { name: button }).waitFor();
    await page.getByLabel("E-mail address").fill("ines@example.com");
    await page.getByRole("button", { name: button }).click();
    await page.goto(await mailbox.link(mailed));
    await finish(page);
    await app.allow(page);
  }
});

test("a sign-up by invitation, and then a reset by the operator's link, which is followed once", async () => {
  const first = await asked("After an invitation");
  await first.page.goto(await invitation("omar@example.com"));
  await makeAccount(first.page, "Omar");
  await first.app.allow(first.page);

  const { app, page } = await asked("After a link");
  const reset = async () => {
    await page.goto(await stage.server.admin(["reset-link", "--email", "omar@example.com"]));
    await setPassword(page);
  };
  await reset();
  await app.allow(page);
  await reset();
  await page.getByRole("heading", { name: "Home" }).waitFor();
});

test("an invitation does not lead back to itself, nor anything to another site", async () => {
  const page = await newBrowser(stage);
  const link = await invitation("lee@example.com");
  await page.goto(link);
  await page.getByRole("link", { name: "Sign in to accept" }).click();
  await page.getByRole("heading", { name: "Sign in to Crewlist" }).waitFor();
  await page.goto(link);
  await makeAccount(page, "Lee");
  await page.getByRole("heading", { name: "Home" }).waitFor();

  await page.context().clearCookies();
  await page.goto("/login?next=//elsewhere.invalid/");
  const form = { email: "lee@example.com", password: PASSWORD };
  const answer = await page.request.post("/login", { form, maxRedirects: 0 });
  assert.equal(answer.headers().location, "/");
});
