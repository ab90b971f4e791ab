// oidc-provider, as an organisation would set it up. Its own pages load fonts from the web, so these stand in.
import { createServer } from "node:https";
import { readFileSync } from "node:fs";

const { library, issuer, pem, keys, groups, clients, brief } = JSON.parse(readFileSync(process.argv[2]));
const { default: Provider } = await import(library);

const provider = new Provider(issuer, {
  clients,
  jwks: { keys },
  cookies: { keys: ["only for tests"] },
  claims: { email: ["email"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, ...details(id) }) }),
  extraTokenClaims: (_, token) => details(token.accountId),
  renderError: (context, error) => { context.body = error; },
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: (_, audience) => ({
        audience, scope: "", accessTokenFormat: "jwt", accessTokenTTL: audience === brief ? 1 : 3600,
      }),
    },
    rpInitiatedLogout: {
      logoutSource: (context, form) => {
        context.body = `<html>${form}<button form="op.logoutForm" name="logout" value="yes">Leave</button>`;
      },
      postLogoutSuccessSource: (context) => { context.body = "You have left."; },
    },
  },
});

function details(id) {
  return { email: `${id}@example.com`, groups: groups[id] };
}

// Whoever types a name is that user, and agrees to everything. Typing none is a refusal.
async function interact(request, response) {
  const { params, session } = await provider.interactionDetails(request, response);
  const accountId = session?.accountId ?? new URL(request.url, issuer).searchParams.get("user");
  if (accountId === null) {
    response.setHeader("content-type", "text/html");
    return response.end('<form><input name="user" aria-label="User"></form>');
  }
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const answer = provider.callback();
createServer({ key: pem, cert: pem }, (request, response) =>
  (request.url.startsWith("/interaction/") ? interact : answer)(request, response),
).listen(new URL(issuer).port, "127.0.0.1");
