// Runs the MCP project's conformance scenarios and schema lint against a fresh server.
// They need Node 22, and npx fetches them, so they are not part of `npm test`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";

import { listen } from "../rig/balancer.js";
import { launchBrowser } from "../rig/browser.js";
import { Server } from "../rig/server.js";

const CONFORMANCE = "@modelcontextprotocol/conformance@0.2.0-alpha.12";
const INSPECTOR = "@modelcontextprotocol/inspector@2.12.0";

/** The others call tools that only the suite's own fixture server has. */
const SCENARIOS = {
  "2025-11-25": ["server-initialize", "server-session-lifecycle", "ping", "tools-list", "dns-rebinding-protection"],
  "2026-07-28": ["tools-list", "http-header-validation", "dns-rebinding-protection"],
};

/**
 * The suite can't send a header, so this adds the token.
 * @param {Server} server
 */
async function signedProxy(server) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${server.token}`];
    const options = { method: incoming.method, path: incoming.url, headers };
    const onward = request(server.url, options, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.rawHeaders));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  return { proxy, url: await listen(proxy) };
}

/**
 * Prints one line for a check, and its output only if it fails.
 * @param {string} name
 * @param {string[]} args
 * @param {(printed: string) => void} [watch] Hears standard output as it comes.
 */
async function check(name, args, watch = () => {}) {
  const child = spawn("npx", ["--yes", "--ignore-scripts", ...args], { stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  child.stdout.setEncoding("utf8").on("data", watch);
  const [code] = await once(child, "close");
  console.log(code === 0 ? "pass" : "FAIL", name, output.match(/^(Passed|Total): .*/m)?.[0] ?? "");
  if (code !== 0) {
    console.log(output);
    process.exitCode = 1;
  }
}

/**
 * The suite prints an address for a person to open, and waits at its own callback.
 * @param {Server} server
 */
async function checkAuthorization(server) {
  const metadata = JSON.stringify({ redirect_uris: ["http://127.0.0.1/callback"] });
  const client = await (await fetch(`${server.url}/oauth/register`, { method: "POST", body: metadata })).json();
  const spare = createServer();
  const { port } = new URL(await listen(spare));
  spare.close();

  const browser = await launchBrowser();
  const page = await browser.newPage();
  await page.goto(server.link);
  await page.getByRole("button").click();
  const args = ["--url", server.url, "--client-id", client.client_id, "--resource", `${server.url}/mcp`, "--port", port];
  await check("authorization", [CONFORMANCE, "authorization", ...args], async (printed) => {
    const address = printed.match(/^http\S+\/oauth\/authorize\?\S+/m);
    if (!address) return;
    await page.goto(address[0]);
    await page.getByRole("button", { name: "Allow" }).click();
  });
  await browser.close();
}

const server = await Server.start();
const { proxy, url } = await signedProxy(server);
try {
  await checkAuthorization(server);
  for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
    for (const scenario of scenarios) {
      const args = ["server", "--url", `${url}/mcp`, "--scenario", scenario, "--spec-version", revision];
      await check(`${scenario} in ${revision}`, [CONFORMANCE, ...args]);
    }
  }
  for (const path of ["/mcp", "/p/local/work/mcp"]) {
    const args = ["--cli", url + path, "--transport", "http", "--method", "tools/list", "--strict"];
    await check(`schema lint of ${path}`, [INSPECTOR, ...args]);
  }
} finally {
  proxy.close().closeAllConnections();
  await server.close();
}
