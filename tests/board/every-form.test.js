// Every route that takes a post, submitted twice on a slow link and then repeated to another node,
// has one effect. The routes are read from the board's own table, so a new one needs a line in FORMS.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { TOTP } from "otpauth";
import { freePort, startDns, startGitea } from "../rig/daemons.js";
import { startHost, startRelay } from "../rig/outside.js";
import { Server } from "../rig/server.js";
import { deliver, SlowLink } from "../rig/slow-link.js";
import { becomes, Stage } from "./stage.js";

const TABLE = new URL("../../crates/board/src/routes.rs", import.meta.url);
const ROUTES = [...readFileSync(TABLE, "utf8").matchAll(/\bpost\(\s*"([^"]+)"/g)].map(([, path]) => path);
const [P, ITEM, O] = ["/p/{org}/{project}", "/p/{org}/{project}/items/{key}", "/o/{org}"];
const NOTICES = "/settings/notices";
const FORGES = "/o/local/forges";
const [SECURITY, SIGN_IN] = ["/settings/security", "/o/local/sign-in"];
const PASSWORD = "a few words in a row";

/**
 * How to get to each route's form, in the order they are walked. Empty fields get words.
 *
 * at       The page.
 * has      A selector that tells the form from others with its address.
 * fill     Values, by the fields' names.
 * guest    It is for the second browser, which `stranger` signs out and `member` signs in.
 * signsIn  That browser must end signed in.
 * press    For a route without a form of its own: does it in the page.
 * first    A step to take in the page before.
 * count    Counts the effects, where no log has them.
 * adds     It only adds to an item or puts it in order, so it carries no `shown`.
 */
// prettier-ignore
const FORMS = {
  "/welcome": async () => ({ ...(await stranger()), at: await firstStart(), signsIn: true, count: loginsAtFirstStart }),
  "/sign-up": async () => ({ ...(await stranger()), at: await mailedLink("/sign-up", { email: address() }), signsIn: true, count: orgsOfGuest }),
  "/invite": async () => ({ ...(await stranger()), at: await invitation(address()), signsIn: true }),
  "/login": async () => ({ fill: { email: (await member()).email }, ...(await stranger()), at: "/login", signsIn: true }),
  "/forgot": async () => ({ fill: { email: (await member()).email }, ...(await stranger()), at: "/forgot", count: mails }),
  "/reset": async () => ({ at: await mailedLink("/forgot", { email: (await member()).email }), ...(await stranger()), signsIn: true }),
  "/logout": async () => ({ ...(await member()), at: "/" }),
  "/settings/verify": async () => ({ ...(await member()), at: "/settings", count: mails }),
  "/verify": async () => ({ guest: true, at: await mailedLink("/settings/verify", {}) }),
  "/settings/notices/mail": () => ({ guest: true, at: NOTICES }),
  "/settings/notices/test": () => ({ guest: true, at: NOTICES, count: () => mailed(/A test from Crewlist/).length }),
  "/settings/notices/kinds": () => ({ guest: true, at: NOTICES, fill: { message: false }, count: onGuestsPage(NOTICES, /name="message" value="yes">/g) }),
  "/settings/notices/remove": () => ({ guest: true, at: NOTICES }),
  "/settings/notices/ntfy": () => ({ guest: true, at: NOTICES, fill: { server: host.url, topic: "a-topic", token: "tk_test" } }),
  "/settings/notices/slack": () => ({ guest: true, at: NOTICES, count: () => guest.locator("#revealed code").count() }),
  "/settings/notices/quiet": () => ({ guest: true, at: NOTICES, fill: { from: "22:00", until: "07:00" }, count: onGuestsPage(NOTICES, /value="22:00"/g) }),
  "/settings/calendar": () => ({ guest: true, at: "/upcoming" }),
  "/settings/name": () => ({ guest: true, at: "/settings", fill: { name: "Samira" }, count: onGuestsPage("/settings", /value="Samira"/g) }),
  "/settings/time-zone": () => ({ guest: true, at: "/settings", fill: { zone: "Asia/Tokyo" }, count: onGuestsPage("/settings", /value="Asia\/Tokyo" selected/g) }),
  "/settings/address": () => ({ guest: true, at: "/settings", fill: { email: address() }, count: () => mailed(/\/new-address\?code=\w+/).length }),
  "/new-address": () => ({ guest: true, at: mailed(/\/new-address\?code=\w+/)[0] }),
  [`${SECURITY}/logins/end`]: async () => ({ guest: true, at: await elsewhere() }),
  [`${SECURITY}/app`]: () => ({ guest: true, at: SECURITY, count: onGuestsPage(SECURITY, /id="app-qr"/g) }),
  [`${SECURITY}/app/confirm`]: async () => ({ guest: true, at: SECURITY, fill: { factor: await firstCode() } }),
  [`${SECURITY}/codes`]: () => ({ guest: true, at: SECURITY }),
  "/login/second-step": async () => ({ guest: true, at: await halfway(), fill: { factor: totp.generate({ timestamp: Date.now() + 30_000 }) }, signsIn: true }),
  [`${SECURITY}/app/remove`]: () => ({ guest: true, at: SECURITY }),
  "/settings/password": () => ({ guest: true, at: "/settings" }),
  "/login/{provider}": () => ({ guest: true, at: "/login/github", count: onGuestsPage("/settings", /github\/remove/g) }),
  "/login/{provider}/remove": () => ({ guest: true, at: "/settings" }),
  [`${O}/leave`]: () => ({ guest: true, at: "/o/local" }),
  "/settings/delete": async () => ({ ...(await member()), at: "/settings", fill: { confirm: newest.email } }),
  [`${P}/mute`]: () => ({ at: NOTICES, fill: { muted: true }, count: async () => (await text(stage.page.request, NOTICES)).match(/name="muted" value="yes" checked/g)?.length ?? 0 }),
  [`${O}/notices`]: () => ({ at: "/o/local", fill: { titles: false } }),
  "/oauth/authorize": async () => ({ at: await consentPage() }),
  "/device": async () => ({ at: (await device()).page }),
  "/settings/connections/revoke": async () => ({ at: await connected("/settings/connections") }),
  [`${O}/connections/revoke`]: async () => ({ at: await connected("/o/local/access") }),

  "/projects": () => ({ at: "/o/local/projects" }),
  [`${P}/connect`]: () => ({ at: `${path}/connect` }),
  [`${P}/rules/instructions`]: () => ({ at: `${path}/rules` }),
  [`${P}/rules/gate`]: () => ({ at: `${path}/rules`, fill: { gate: "failed" } }),
  [`${P}/import`]: () => ({ at: `${path}/import`, first: preview, press: (page) => page.getByRole("button", { name: "Import 1 item" }).dblclick() }),
  [`${P}/lists`]: () => ({ at: path, fill: { name: "ideas" } }),
  [`${P}/sections`]: () => ({ at: `${path}/lists/backlog` }),
  [`${P}/runs`]: async () => ({ at: await claude.call("section", { name: "Night" }).then(() => claude.add("Tonight", { section: "Night" })).then(() => `${path}/lists/backlog`), has: '[value="Night"]' }),
  [`${P}/runs/stop`]: () => ({ at: `${path}/runs` }),
  [`${P}/views`]: () => ({ at: `${path}/views` }),
  [`${P}/items`]: () => ({ at: `${path}/lists/backlog` }),
  [`${P}/messages`]: async () => ({ at: await item().then(() => `${path}/agents`) }),
  [`${P}/messages/read`]: async () => ({ at: await claude.call("message", { to: "you", text: "FYI" }).then(() => path), count: lacking(path, /messages\/read/) }),
  [`${P}/caught-up`]: async () => ({ at: await missed(), count: lacking("/", /caught-up/) }),
  [`${P}/lines`]: () => ({ at: `${path}/lists/backlog`, first: paste, press: (page) => page.getByRole("button", { name: "Add 2 items" }).dblclick() }),
  [`${P}/bulk`]: () => ({ at: `${path}/lists/backlog`, first: (page) => page.keyboard.press("Control+a"), press: (page) => page.locator("[data-bulk=delete]").dblclick() }),
  [`${P}/undo`]: async () => ({ at: await item().then(() => `${path}/lists/backlog`), first: tick, press: (page) => page.locator(".toast").getByRole("button", { name: "Undo" }).dblclick() }),
  [`${ITEM}/decline`]: async () => ({ at: await item({ kind: "request" }) }),
  [`${ITEM}/answer`]: async () => ({ at: await item({ kind: "question", options: ["Yes", "No"] }) }),
  [`${ITEM}/tick`]: async () => ({ at: await item() }),
  [`${ITEM}/reopen`]: async () => ({ at: await item({}, "tick"), has: "[name=reason]", fill: { reason: "Not yet" } }),
  [`${ITEM}/review`]: async () => ({ at: await item({}, "tick") }),
  [`${ITEM}/delete`]: async () => ({ at: await item() }),
  [`${ITEM}/restore`]: async () => ({ at: await item({}, "edit", { delete: true }) }),
  [`${ITEM}/free`]: async () => ({ at: await item({}, "claim") }),
  [`${ITEM}/title`]: async () => ({ at: await item(), fill: { title: "Renamed" }, adds: true }),
  [`${ITEM}/field`]: async () => ({ at: await item(), has: "[name=name]:not([type=hidden])", fill: { name: "area" }, adds: true }),
  [`${ITEM}/notes`]: async () => ({ at: await item(), adds: true }),
  [`${ITEM}/needs`]: async () => ({ at: await item(), first: pickNeed, press: (page) => page.getByRole("option", { name: /Needed/ }).dblclick() }),
  [`${ITEM}/transfer`]: async () => ({ at: await item(), adds: true, count: async () => (await text(stage.page.request, `${path}/lists/backlog?status=deleted`)).match(/Moved to /g)?.length ?? 0 }),
  [`${ITEM}/move`]: async () => ({ at: await item(), fill: { list: "R" }, adds: true }),

  "/settings/tokens": () => ({ at: "/settings/tokens" }),
  "/settings/tokens/revoke": () => ({ at: "/settings/tokens" }),
  [`${O}/invitations`]: () => ({ at: "/o/local/members", fill: { email: address() } }),
  [`${O}/invitations/revoke`]: () => ({ at: "/o/local/members" }),
  [`${O}/members/role`]: async () => ({ has: `[value="${await service()}"]`, at: "/o/local/members", fill: { role: "admin" } }),
  [`${O}/members/remove`]: async () => ({ at: `/o/local/members?remove=${await service()}` }),
  [`${O}/service-accounts`]: () => ({ at: "/o/local/members" }),
  [`${O}/tokens`]: () => ({ at: "/o/local/access" }),
  [`${O}/tokens/revoke`]: () => ({ at: "/o/local/access" }),
  [`${O}/tokens/resume`]: async () => ({ at: await pausedToken() }),
  [`${O}/webhooks`]: () => ({ at: "/o/local/webhooks", fill: { url: `${host.url}/hook` } }),
  [`${O}/webhooks/redeliver`]: async () => ({ at: await delivered() }),
  [`${O}/webhooks/change`]: () => ({ at: "/o/local/webhooks", fill: { types: "added, ticked" } }),
  [`${O}/webhooks/switch`]: () => ({ at: "/o/local/webhooks" }),
  [`${O}/webhooks/delete`]: () => ({ at: "/o/local/webhooks" }),
  [`${O}/forges/gitea`]: () => ({ at: FORGES, fill: { url: gitea.url, token: gitea.token } }),
  [`${O}/forges/map`]: () => ({ at: FORGES, fill: { name: "dana/ledger", project: path.split("/").pop(), label: "crew" } }),
  [`${ITEM}/accept`]: async () => ({ at: await outsidersIssue() }),
  [`${O}/forges/reconcile`]: async () => ({ at: await labelled("dana", "Missed").then(() => FORGES), count: async () => (await claude.call("list")).match(/Missed/g)?.length ? 1 : 0 }),
  [`${O}/forges/update`]: () => ({ at: FORGES }),
  [`${O}/forges/unmap`]: () => ({ at: FORGES }),
  [`${O}/forges/disconnect`]: () => ({ at: FORGES }),
  [`${O}/forges/github`]: () => ({ at: FORGES, fill: { url: host.url } }),
  [`${O}/projects/{project}`]: () => ({ at: "/o/local/projects/work", fill: { name: "Play" } }),
  [`${O}/projects/{project}/members`]: async () => ({ has: `[value="${await service()}"]`, at: "/o/local/projects/work", fill: { role: "viewer" } }),
  [`${O}/projects/{project}/archive`]: () => ({ at: "/o/local/projects/work" }),
  [`${O}/projects/{project}/delete`]: () => ({ at: "/o/local/projects/work", fill: { confirm: "work" } }),
  [`${O}/rules`]: async () => ({ at: await afresh(SIGN_IN), fill: { days: "90" } }),
  [`${O}/domains`]: () => ({ at: SIGN_IN, fill: { name: "acme.test" } }),
  [`${O}/domains/prove`]: async () => ({ at: await published() }),
  [`${O}/provider`]: async () => ({ at: await afresh(SIGN_IN), fill: { issuer: gitea.url } }),
  [`${O}/provider/remove`]: async () => ({ at: await afresh(SIGN_IN) }),
  [`${O}/domains/remove`]: () => ({ at: SIGN_IN }),
  "/orgs": () => ({ at: "/settings", fill: { name: "Other" } }),
  [O]: () => ({ at: "/o/other", fill: { name: "Another" } }),
  [`${O}/delete`]: async () => ({ at: await afresh("/o/other"), fill: { confirm: "other" } }),
};

/**
 * Passkeys need a host name, and are tapped twice in second-factors.test.js. The ways to a provider store
 * nothing. An organisation's import has no key, and trust::leaving repeats it. To confirm a member takes a
 * rule that would keep this walk's owner out, and trust::rules does it twice.
 */
const ELSEWHERE = ["/login/passkey", `${SECURITY}/passkeys`, `${SECURITY}/passkeys/remove`, "/sso", "/sso/{provider}", `${O}/import`, `${O}/members/confirm`];

let dns, dnsPort, totp;
let stage, link, sibling, fresh, relay, host, gitea, guest, path, claude, newest;
let made = 0;

before(async () => {
  [relay, host, gitea] = await Promise.all([startRelay(), startHost(), startGitea()]);
  dnsPort = await freePort();
  stage = await Stage.open(settings());
  await stage.context.request.post("/settings/password", { form: { password: PASSWORD } });
  [link, sibling] = [await SlowLink.to(stage.server.url), await stage.server.sibling(settings())];
  guest = await (await stage.browser.newContext({ baseURL: stage.server.url })).newPage();
  guest.setDefaultTimeout(60_000);
  ({ path, claude } = await stage.project());
});

after(async () => {
  for (const outside of [link, relay, host]) outside.close();
  await Promise.all([sibling.stop(), fresh?.close(), gitea.close(), dns?.close()]);
  await stage.close();
});

const settings = () => ({
  CREWLIST_SIGNUP: "open",
  CREWLIST_DNS_SERVER: `127.0.0.1:${dnsPort}`,
  CREWLIST_ALLOW_PRIVATE_URLS: "on",
  CREWLIST_SMTP_URL: relay.url,
  CREWLIST_MAIL_FROM: "crewlist@example.com",
  CREWLIST_SLACK_URL: host.url,
  CREWLIST_SLACK_BOT_TOKEN: "token",
  CREWLIST_SLACK_SIGNING_SECRET: "secret",
  CREWLIST_GITHUB_URL: host.url,
  CREWLIST_GITHUB_CLIENT_ID: "id",
  CREWLIST_GITHUB_CLIENT_SECRET: "secret",
});

const address = () => (newest = { email: `person${++made}@example.com` }).email;
const local = (url) => url.replace(/^http:\/\/[^/]+/, "");
const text = async (request, page) => (await request.get(page)).text();

async function graphql(query, token) {
  const { request } = stage.context;
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const { data, errors } = await (await request.post("/graphql", { data: { query }, headers })).json();
  assert.equal(errors, undefined);
  return data;
}

/** Signs the owner in again, however long the walk has taken. */
async function afresh(at) {
  const { email } = (await graphql("{ viewer { email } }")).viewer;
  await stage.context.request.post("/login", { form: { email, password: PASSWORD } });
  return at;
}

async function elsewhere() {
  const body = new URLSearchParams({ email: newest.email, password: PASSWORD });
  await fetch(`${stage.server.url}/login`, { method: "POST", body, redirect: "manual" });
  return SECURITY;
}

async function firstCode() {
  totp = new TOTP({ secret: (await text(guest.request, SECURITY)).match(/<code>([A-Z2-7]{32})</)[1] });
  return totp.generate();
}

async function halfway() {
  await stranger();
  await guest.request.post("/login", { form: { email: newest.email, password: PASSWORD } });
  return "/login/second-step";
}

async function published() {
  const { organization } = await graphql(`{ organization(slug: "local") { sso { domains { recordName recordValue } } } }`);
  dns = await startDns(dnsPort, organization.sso.domains);
  return SIGN_IN;
}

async function stranger() {
  await guest.context().clearCookies();
  return { guest: true };
}

async function invitation(email) {
  const page = await stage.context.request.post("/o/local/invitations", { form: { email } });
  return (await page.text()).match(/\/invite\?code=\w+/)[0];
}

async function member() {
  await stranger();
  const email = address();
  const code = (await invitation(email)).split("=")[1];
  await guest.request.post("/invite", { form: { code, email, name: `Sam ${made}`, password: PASSWORD } });
  return { guest: true, email };
}

/** The links of one kind that have been mailed to the newest address. */
const mailed = (kind) =>
  relay.mail.filter((mail) => mail.includes(newest.email)).flatMap((mail) => mail.match(kind) ?? []);
const mails = () => mailed(/\/(?:reset|verify)\?code=\w+/).length;

async function mailedLink(action, form) {
  const kind = /\/(?:reset|verify|sign-up)\?code=\w+/;
  const earlier = mailed(kind).length;
  await guest.request.post(action, { form });
  await becomes(() => mailed(kind).length, earlier + 1);
  return mailed(kind).at(-1);
}

/** The stage has spent its own link, so this one leads to another server. */
async function firstStart() {
  fresh = await Server.start();
  link.node = fresh.url;
  return local(fresh.link);
}

async function loginsAtFirstStart() {
  const query = `{ organization(slug: "local") { auditLog { nodes { action } } } }`;
  const answer = await guest.request.post(`${fresh.url}/graphql`, { data: { query } });
  return (await answer.text()).match(/login\.create/g)?.length ?? 0;
}

async function orgsOfGuest() {
  const query = "{ viewer { organizations { totalCount } } }";
  const { data } = await (await guest.request.post("/graphql", { data: { query } })).json();
  return data?.viewer.organizations.totalCount ?? 0;
}

const onGuestsPage = (page, mark) => async () => (await text(guest.request, page)).match(mark)?.length ?? 0;

async function app(metadata) {
  const data = { client_name: "An editor", token_endpoint_auth_method: "none", ...metadata };
  return (await (await stage.context.request.post("/oauth/register", { data })).json()).client_id;
}

async function consentPage() {
  const redirect_uri = `${host.url}/callback`;
  const client_id = await app({ redirect_uris: [redirect_uri] });
  const proof = { code_challenge: "A".repeat(43), code_challenge_method: "S256" };
  return `/oauth/authorize?${new URLSearchParams({ response_type: "code", client_id, redirect_uri, ...proof })}`;
}

async function device() {
  const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
  const client_id = await app({ grant_types: [grant_type] });
  const started = await (await stage.context.request.post("/oauth/device", { form: { client_id } })).json();
  const redeem = { grant_type, client_id, device_code: started.device_code };
  return { page: local(started.verification_uri_complete), redeem };
}

async function connected(at) {
  const { page, redeem } = await device();
  await stage.context.request.post(page, { form: { decision: "allow" } });
  assert.ok((await stage.context.request.post("/oauth/token", { form: redeem })).ok());
  return at;
}

/** The page of a new item, after the agent has called `tool` on it. */
async function item(more, tool, args) {
  const key = await claude.add(`Item ${++made}`, more);
  if (tool) await claude.call(tool, { key, ...args });
  return `${path}/items/${key}`;
}

async function service(role = "MEMBER") {
  const add = `addServiceAccount(org: "local", name: "Robot ${++made}", role: ${role})`;
  return (await graphql(`mutation { added: ${add} { id } }`)).added.id;
}

async function pausedToken() {
  await afresh();
  const make = async (id, token) => {
    const create = `createToken(name: "Job", scope: ADMIN, org: "local", serviceAccount: "${id}")`;
    return (await graphql(`mutation { made: ${create} { secret } }`, token)).made.secret;
  };
  const id = await service("ADMIN");
  await make(await service("ADMIN"), await make(id));
  await stage.context.request.post("/o/local/members/remove", { form: { id } });
  return "/o/local/access";
}

async function delivered() {
  await item();
  await becomes(async () => /Delivered/.test(await text(stage.context.request, "/o/local/webhooks")), true);
  return "/o/local/webhooks";
}

/** An issue with the label, of which Gitea tells nobody. */
async function labelled(user, title) {
  const { number } = await gitea.ask("POST", `issues?sudo=${user}`, { title });
  await gitea.ask("POST", `issues/${number}/labels`, { labels: ["crew"] });
}

async function outsidersIssue() {
  await gitea.ask("POST", "/admin/users", { username: "kim", email: "kim@example.com", password: PASSWORD, must_change_password: false });
  await gitea.ask("POST", "labels", { name: "crew", color: "#00aabb" });
  await labelled("kim", "It crashes");
  const { organization } = await graphql(`{ organization(slug: "local") { forges { nodes { id } } } }`);
  await graphql(`mutation { reconcileForge(org: "local", id: "${organization.forges.nodes[0].id}") { id } }`);
  const key = async () => (await claude.call("list")).match(/(B-\w{4})@\w+ +It crashes/)?.[1];
  await becomes(async () => Boolean(await key()), true);
  return `${path}/items/${await key()}`;
}

/** 1 once the page no longer has the mark. */
const lacking = (page, mark) => async () => Number(!mark.test(await text(stage.context.request, page)));

/** Home, after work was done while the person was away. */
async function missed() {
  await stage.page.goto("/");
  const [, through] = (await text(stage.context.request, path)).match(/data-seq="(\d+)"/);
  await stage.context.request.put(`${path}/visit`, { form: { through, present: "" } });
  await item({}, "tick");
  return "/";
}

async function tick(page) {
  await page.getByRole("button", { name: /^Tick/ }).first().click();
  await page.locator(".toast").waitFor();
}

async function pickNeed(page) {
  await claude.add("Needed");
  await page.getByRole("button", { name: "Add a need" }).click();
  await page.keyboard.type("Needed");
  await becomes(() => page.locator("#picker [role=option]").count(), 1);
}

function paste(page) {
  return page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "One\nTwo");
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
}

async function preview(page) {
  await page.getByLabel("Paste a list").fill("- [ ] Imported");
  await page.getByRole("button", { name: "Preview" }).click();
  await page.getByRole("button", { name: "Import 1 item" }).waitFor();
}

/** How far the project's log and each organisation's have got. */
async function logs() {
  const { viewer } = await graphql("{ viewer { organizations { nodes { auditLog(first: 1) { nodes { seq } } } } } }");
  const [, events] = (await text(stage.context.request, `${path}/rules`)).match(/data-seq="(\d+)"/);
  return JSON.stringify([events, viewer]);
}

/** Finds the route's form, in the panel if one is open, and unfolds what it is in. */
async function formOf(page, route, has) {
  const pattern = `^${route.replaceAll(/\{\w+\}/g, "[^/]+")}(\\?|$)`;
  const found = await page.evaluateHandle(([pattern, has]) => {
    const forms = [...document.querySelectorAll("#panel form"), ...document.querySelectorAll("form")];
    const form = forms.find((form) =>
      form.matches("[method=post]") && new RegExp(pattern).test(form.getAttribute("action")) && form.querySelector(has ?? "*"));
    window.isPlain = !document.body.dataset.board || form?.matches("[data-plain]");
    for (let fold = form; (fold = fold?.parentElement?.closest("details"));) fold.open = true;
    form?.closest("dialog")?.showModal();
    return form;
  }, [pattern, has]);
  assert.ok(found.asElement(), `${page.url()} has no form for ${route}`);
  return found.asElement();
}

async function submitTwice(page, form, fill = {}) {
  let last;
  for (const control of await form.$$("select, textarea, input:not([type=hidden], [readonly])")) {
    const { name, type, isWanted } = await control.evaluate((it) => ({
      name: it.name,
      type: it.type,
      isWanted: !it.value && (it.required || it.type === "textarea"),
    }));
    const value = fill[name] ?? (isWanted ? (type === "password" ? PASSWORD : `Words ${++made}`) : undefined);
    if (value === undefined) continue;
    if (type === "checkbox") await control.setChecked(value);
    else if (type === "select-one") await control.selectOption(value);
    else await control.fill(value);
    last = control;
  }
  const button = await form.$("button:not([type=button])");
  if (!button) {
    await last.focus();
    for (let times = 0; times < 2; times++) await page.keyboard.press("Enter");
    return;
  }
  await button.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await pause(clickCount === 1 ? 150 : 0);
  }
}

/** What a browser would act on. */
async function gist(answer) {
  const { status, headers, body } = await answer;
  return [status, headers.location, headers["set-cookie"], body.toString("latin1")];
}

async function walk(route) {
  link.node = stage.server.url;
  const { at, has, fill, first, press, count, signsIn, adds, guest: isGuest } = await FORMS[route]();
  const page = isGuest ? guest : stage.page;
  await page.goto(link.url + at);
  await first?.(page);
  const form = press ? null : await formOf(page, route, has);
  if (form) assert.ok(await form.$("[name=once]"), "the form has no key for use without the script");
  if (form && route.startsWith(ITEM) && !adds) assert.ok(await form.$("[name=shown]"), "the form lacks `shown`");
  const hasScript = await page.evaluate(() => Boolean(document.body.dataset.board));
  const [atStart, counted] = [await logs(), await count?.()];

  link.hold();
  await (press ? press(page) : submitTwice(page, form, fill));
  // The script holds the second submit back. Without it, both reach the server.
  await becomes(() => link.posts.length >= (hasScript ? 1 : 2), true);
  const [post] = link.posts;
  const answer = await gist(post.answer);
  assert.ok(answer[0] < 400, `refused with ${answer[0]}`);
  const afterFirst = await logs();
  if (!count) assert.notEqual(afterFirst, atStart, "it left no trace in a log");

  const repeat = await gist(deliver(link.node === stage.server.url ? sibling.url : link.node, post));
  link.release();
  // A plain form has ended when its page is gone, and the script's when it is no longer busy.
  const isBusy = () => document.querySelector("[aria-busy]") || (window.isPlain ?? false);
  await becomes(() => page.evaluate(isBusy).then(Boolean, () => true), false);

  const keys = link.posts.map(({ body }) => new URLSearchParams(`${body}`).get("once"));
  assert.equal(new Set(keys).size, 1, "the second submit had a key of its own");
  // An import has no key. Its repeat says that all of it is there already.
  const others = [repeat, ...(await Promise.all(link.posts.map((post) => gist(post.answer))))];
  if (keys[0]) for (const other of others) assert.deepEqual(other, answer);
  if (count) await becomes(count, counted + 1);
  else assert.equal(await logs(), afterFirst);
  if (signsIn) {
    await page.locator("#switcher").waitFor();
    assert.equal((await page.request.get(`${link.url}/settings`, { maxRedirects: 0 })).status(), 200);
  }
}

test("every route that takes a post is walked", () => {
  assert.deepEqual([...Object.keys(FORMS), ...ELSEWHERE].sort(), ROUTES.toSorted());
});

for (const route of Object.keys(FORMS)) test(`${route} happens once`, () => walk(route));
