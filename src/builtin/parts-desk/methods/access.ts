import * as v from "valibot";
import { DEMO_CLIENT, DEMO_CODE, newSecret } from "../credentials.ts";
import { method, Refusal } from "../method.ts";
import { Given, Time } from "../schemas.ts";

const CODE_LIFE_MS = 15 * 60_000;
const Client = { client_id: Given, client_secret: Given };
const INVALID_CLIENT = "The client id or secret is wrong.";
const CODE_PROBLEMS = { unknown: "is not known", used: "has already been used", expired: "has expired" };

function checkClient({ client_id, client_secret }: Record<keyof typeof Client, string>): void {
  if (client_id !== DEMO_CLIENT.client_id || client_secret !== DEMO_CLIENT.client_secret) {
    throw new Refusal("invalid_client", INVALID_CLIENT);
  }
}

export const insertIntegration = method({
  name: "integrations.insert",
  description:
    "Installs your app: exchanges a single-use access code for a long-lived key with the repairer scope.",
  scope: "none",
  writes: true,
  input: v.object({ ...Client, access_code: Given }),
  output: v.object({ api_key: v.string(), integration_id: v.string() }),
  example: { ...DEMO_CLIENT, access_code: DEMO_CODE },
  errors: { invalid_client: INVALID_CLIENT, invalid_access_code: "The code is unknown, used or expired." },
  run(input, { store, now }, { probe }) {
    checkClient(input);
    const result = store.redeem(input.access_code, now());
    if (result !== "redeemed")
      throw new Refusal("invalid_access_code", `The access code ${CODE_PROBLEMS[result]}.`);
    const credentials = { api_key: newSecret("key"), integration_id: crypto.randomUUID() };
    store.addIntegration(credentials.integration_id, credentials.api_key, now(), probe);
    return credentials;
  },
});

export const issueAccessCode = method({
  name: "sandbox.access-codes",
  path: "/__sandbox/access-codes",
  description:
    "Sandbox only. Stands in for the consent page: gives a new single-use access code, good for 15 minutes.",
  scope: "none",
  writes: true,
  input: v.object(Client),
  output: v.object({ access_code: v.string(), expires_at: Time }),
  example: DEMO_CLIENT,
  errors: { invalid_client: INVALID_CLIENT },
  run(input, { store, now }) {
    checkClient(input);
    const [code, expiresAt] = [newSecret("code"), now() + CODE_LIFE_MS];
    store.addCode(code, expiresAt);
    return { access_code: code, expires_at: new Date(expiresAt).toISOString() };
  },
});
