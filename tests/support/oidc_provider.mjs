// A real OpenID Connect provider, with a sign-in form that takes any name. Its arguments: the package's folder, and settings.
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const { default: Provider } = await import(`${process.argv[2]}/lib/index.js`);
const { client, people } = JSON.parse(process.argv[3]);
const FORM = `<!doctype html><html lang=en><title>Provider</title>
<form method=post><label>Account <input name=account autofocus></label><button>Continue</button><button name=cancel value=1>Cancel</button></form>`;

const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
// Another site than the search server's 127.0.0.1, as far as a browser's cookies go.
const issuer = `http://localhost:${server.address().port}`;
const provider = new Provider(issuer, {
  clients: [client],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["only for tests"] },
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["preferred_username"], email: ["email"], groups: ["groups"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, preferred_username: id, groups: people[id] }) }),
});
const answer = provider.callback();

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(FORM);
  const form = new URLSearchParams(await text(request));
  if (form.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId: form.get("account"), clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: form.get("account") }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? interact : answer)(request, response));
console.log(issuer);
