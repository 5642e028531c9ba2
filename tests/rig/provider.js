// A real OpenID Connect provider on loopback. Whoever types an address there is signed in under it.

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { listen } from "./balancer.js";

/** @param {string} callback Crewlist's redirect URI. */
export async function startProvider(callback) {
  const server = createServer();
  const [issuer, clientId, clientSecret] = [await listen(server), "crewlist", "a secret of the provider"];
  const provider = new Provider(issuer, {
    clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [callback] }],
    claims: { email: ["email", "email_verified"] },
    cookies: { keys: ["a key for cookies"] },
    // Its own pages fetch a font from elsewhere.
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId, email: accountId, email_verified: true }) }),
  });
  /** @type {Set<string>} */
  const sessions = new Set();
  provider.on("session.saved", (session) => sessions.add(session.uid));
  /** @param {number} seconds How much earlier everyone has signed in. */
  async function ageSessions(seconds) {
    for (const uid of [...sessions]) {
      const session = await provider.Session.findByUid(uid);
      if (session?.loginTs) await Object.assign(session, { loginTs: session.loginTs - seconds }).persist();
    }
  }
  const protocol = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return protocol(request, response);
    if (request.method === "GET") {
      return response.setHeader("content-type", "text/html").end(`<form method=post><input name=email aria-label=Who><button>Vouch</button></form>`);
    }
    const accountId = new URLSearchParams(await text(request)).get("email") ?? "";
    const grant = new provider.Grant({ accountId, clientId });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
  });
  return { issuer, clientId, clientSecret, ageSessions, close: () => server.close().closeAllConnections() };
}
