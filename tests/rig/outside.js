// Stand-ins on loopback for what a server reaches out to: a mail relay, and a web host.
import { createServer as createWebServer } from "node:http";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

import { listen } from "./balancer.js";

export async function startRelay() {
  /** @type {string[]} Each message, with its quoted-printable undone. */
  const mail = [];
  const server = createServer((socket) => {
    /** @type {string[] | null} */
    let lines = null;
    socket.on("error", () => {}).unref().write("220 relay\r\n");
    createInterface({ input: socket, crlfDelay: Infinity }).on("error", () => {}).on("line", (line) => {
      if (lines && line !== ".") return void lines.push(line);
      if (lines) mail.push(lines.join("\n").replaceAll("=\n", "").replaceAll("=3D", "="));
      lines = line === "DATA" ? [] : null;
      socket.write(lines ? "354 Go on\r\n" : "250 OK\r\n");
    });
  });
  const url = (await listen(server)).replace("http", "smtp");
  return { url, mail, close: () => server.close() };
}

/** Signs anybody in as a GitHub Enterprise Server would, and answers all else with an empty page. */
export async function startHost() {
  const server = createWebServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? "", "http://host");
    if (pathname === "/login/oauth/authorize") {
      const location = `${query.get("redirect_uri")}?code=1&state=${query.get("state")}`;
      return response.writeHead(303, { location }).end();
    }
    /** @type {Record<string, object>} */
    const answers = {
      "/login/oauth/access_token": { access_token: "1", token_type: "bearer" },
      "/api/v3/user": { id: 1, login: "octocat" },
      "/api/v3/user/emails": [],
    };
    const type = answers[pathname] ? "application/json" : "text/html";
    response.writeHead(200, { "content-type": type }).end(JSON.stringify(answers[pathname]));
  });
  return { url: await listen(server), close: () => server.close().closeAllConnections() };
}
