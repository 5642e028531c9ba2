// One public address that hands requests to its nodes in turn.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

/**
 * Starts a server on a free loopback port, and gives its address.
 * @param {import("node:net").Server} server
 */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}`;
}

export class Balancer {
  url = "";
  /** @type {string[]} The nodes' addresses. */
  nodes = [];
  /** @type {{ node: string, path: string, status?: number }[]} Every request so far. */
  requests = [];

  #server = createServer((incoming, outgoing) => {
    const node = this.nodes[this.requests.length % this.nodes.length];
    const { method, url: path = "/", rawHeaders: headers } = incoming;
    /** @type {Balancer["requests"][number]} */
    const logged = { node, path };
    this.requests.push(logged);
    const onward = request(node, { method, path, headers, agent: false }, (response) => {
      logged.status = response.statusCode;
      pipeline(response, outgoing.writeHead(response.statusCode ?? 502, response.rawHeaders), () => {});
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });

  static async start() {
    const balancer = new Balancer();
    balancer.url = await listen(balancer.#server);
    return balancer;
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
