// The official clients sign in knowing only an MCP address. A person consents in Chromium, without
// JavaScript, and the requests are spread over two nodes.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { promisify } from "node:util";

import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { UnauthorizedError as OldUnauthorized } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { Balancer, listen } from "../rig/balancer.js";
import { launchBrowser } from "../rig/browser.js";
import { Server } from "../rig/server.js";

const [email, password] = ["dana@acme.test", "a long test password"];
const info = { name: "test-client", version: "1.0.0" };

// As with a hosted app, the callback is on another origin and redirects to a third.
const landing = createServer((_, response) => response.end("Connected"));
const callback = createServer((request, response) => response.writeHead(302, { location: landingUrl + request.url }).end());
let balancer, first, second, browser, landingUrl, callbackUrl;

before(async () => {
  [balancer, landingUrl, callbackUrl] = await Promise.all([Balancer.start(), listen(landing), listen(callback)]);
  first = await Server.start({ CREWLIST_PUBLIC_URL: balancer.url });
  second = await first.sibling();
  balancer.nodes = [first.url, second.url];
  await first.admin(["add-user", "--email", email, "--name", "Dana", "--org", "acme", "--password-stdin"], password);
  await first.admin(["add-project", "--org", "acme", "--name", "Ledger"]);
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  for (const server of [landing, callback]) server.close().closeAllConnections();
  balancer.close();
  await second?.stop();
  await first?.close();
});

/** Signs in, makes the person's choices and allows the app. Gives the page that it all ends on. */
async function consent(address, app, choose = async () => {}) {
  const page = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
  await page.goto(address);
  await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("heading", { name: `Connect ${app}?` }).waitFor();
  await choose(page);
  await page.getByRole("button", { name: "Allow" }).click();
  return page;
}

/** What the SDKs ask an app to keep. */
function memory() {
  const kept = {};
  const redirectUrl = `${callbackUrl}/callback`;
  const provider = {
    redirectUrl,
    clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl] },
    redirectToAuthorization: (address) => void (kept.address = String(address)),
  };
  for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
    provider[name] = () => kept[name];
    provider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
  }
  return { kept, provider };
}

async function signIn({ newClient, Transport, Unauthorized, finish }, path, choose) {
  const { kept, provider } = memory();
  const transport = () => new Transport(new URL(path, balancer.url), { authProvider: provider });
  const refused = transport();
  await assert.rejects(newClient().connect(refused), Unauthorized);
  const page = await consent(kept.address, "TypeScript client", choose);
  await page.waitForURL(`${landingUrl}/**`);
  await refused.finishAuth(finish(new URL(page.url()).searchParams));

  const client = newClient();
  await client.connect(transport());
  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;
  return { client, call, kept };
}

const firstSdk = {
  newClient: () => new OldClient(info),
  Transport: OldTransport,
  Unauthorized: OldUnauthorized,
  finish: (answer) => answer.get("code"),
};
const secondSdk = {
  newClient: () => new Client(info, { versionNegotiation: { mode: "auto" } }),
  Transport: StreamableHTTPClientTransport,
  Unauthorized: UnauthorizedError,
  finish: (answer) => answer,
};

for (const [name, sdk, path] of [["first", firstSdk, "/p/acme/ledger/mcp"], ["second", secondSdk, "/mcp"]]) {
  test(`the ${name} TypeScript SDK signs in at ${path}, and refreshes by itself`, async () => {
    balancer.requests = [];
    const { client, call, kept } = await signIn(sdk, path);
    assert.match(await call("add", { title: `From the ${name} SDK` }), /From the \w+ SDK/);

    await first.admin(["rotate-signing-key"]);
    const used = kept.tokens.refresh_token;
    kept.tokens = { ...kept.tokens, access_token: "expired" };
    assert.match(await call("list"), new RegExp(`From the ${name} SDK`));
    assert.notEqual(kept.tokens.refresh_token, used);
    const served = balancer.requests.filter((request) => /^\/oauth|mcp$/.test(request.path));
    assert.equal(new Set(served.map((request) => request.node)).size, 2);
    await client.close();
  });
}

test("a person narrows an app to reading one project", async () => {
  const { client, call } = await signIn(secondSdk, "/mcp", async (page) => {
    assert.equal(await page.getByLabel("Ledger").isVisible(), false);
    await page.getByLabel("Only some").check();
    await page.getByLabel("Ledger").check();
    await page.getByLabel("Only let it read").check();
  });
  assert.match(await call("projects"), /acme\/ledger/);
  assert.match(await call("add", { title: "Not allowed" }), /^Refused/);
  await client.close();
});

test("the Python SDK signs in", async (t) => {
  const python = join(import.meta.dirname, "../.venv/bin/python");
  const args = [join(import.meta.dirname, "python_oauth.py"), `${balancer.url}/mcp`];
  const child = spawn(python, args, { env: {}, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  await consent((await lines.next()).value, "Python client");
  assert.match((await lines.next()).value, /From Python/);
});

test("the shell example in the docs works", async (t) => {
  const page = await readFile(join(import.meta.dirname, "../../docs/connecting-apps.md"), "utf8");
  const [start, finish] = [...page.matchAll(/```sh\n(.*?)```/gs)].map((block) => block[1]);
  const cwd = await mkdtemp(join(tmpdir(), "crewlist-docs-"));
  t.after(() => rm(cwd, { recursive: true }));
  const env = { PATH: process.env.PATH, HOST: balancer.url };
  const shell = async (script) => (await promisify(execFile)("sh", ["-ec", script], { cwd, env })).stdout;

  const [address, client] = (await shell(`${start}echo $client`)).split("\n");
  await (await consent(address, "Nightly report")).getByRole("heading", { name: "Connected" }).waitFor();
  assert.match(await shell(`client=${client}\n${finish}`), /acme\/ledger/);
});
