import { createHmac, randomUUID } from "node:crypto";
import * as octokit from "@octokit/webhooks-methods";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { Webhook as Svix } from "svix";

export const SECRET = `whsec_${Buffer.from("a key that only these tests use").toString("base64")}`;
export const OTHER_SECRET = `whsec_${Buffer.from("a key that has been replaced...").toString("base64")}`;

/** A server on loopback, for `await using`. */
export function localServer(fetch) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch,
    error: () => new Response(null, { status: 500 }),
  });
  return {
    url: `http://127.0.0.1:${server.port}`,
    port: server.port,
    [Symbol.asyncDispose]: () => server.stop(true),
  };
}

/** A sandbox delivery as `fetch` options, signed here from the documented rule and not by pdesk's code. */
export function signed(body, secret = SECRET) {
  const signature = createHmac("sha256", secret).update(body).digest("base64");
  return {
    method: "POST",
    headers: { "content-type": "application/json", "partly-hmac-sha256": signature },
    body,
  };
}

export function envelope({ id = randomUUID(), offsetMs = 0, ...rest } = {}) {
  const timestamp = new Date(Date.now() + offsetMs).toISOString();
  return JSON.stringify({ message_id: id, event_type: "job.inserted", timestamp, payload: {}, ...rest });
}

function standardMaker(flags, prefix, open) {
  return {
    flags,
    sign: async (body, { id, at, secrets }) => ({
      [`${prefix}-id`]: id,
      [`${prefix}-timestamp`]: String(Math.floor(at / 1000)),
      [`${prefix}-signature`]: secrets.map((secret) => open(secret).sign(id, new Date(at), body)).join(" "),
    }),
    verify: async (body, headers) => open(SECRET).verify(body, headers),
  };
}

/** Each scheme as its makers' library signs and verifies it, with the flags that select it in pdesk. */
export const MAKERS = {
  standard: standardMaker(["--scheme", "Standard-Webhooks"], "webhook", (secret) => new Webhook(secret)),
  svix: standardMaker(
    ["--scheme", "standard", "--header-prefix", "svix-"],
    "svix",
    (secret) => new Svix(secret),
  ),
  polar: standardMaker(
    ["--scheme", "standard", "--key-encoding", "UTF-8"],
    "webhook",
    (secret) => new Webhook(btoa(secret)),
  ),
  stripe: {
    flags: ["--scheme", "stripe"],
    async sign(payload, { at, secrets }) {
      const [first, ...more] = await Promise.all(
        secrets.map((secret) =>
          Stripe.webhooks.generateTestHeaderStringAsync({ payload, secret, timestamp: at / 1000 }),
        ),
      );
      return { "stripe-signature": [first, ...more.map((header) => header.split(",")[1])].join(",") };
    },
    verify: (body, headers) => Stripe.webhooks.constructEventAsync(body, headers["stripe-signature"], SECRET),
  },
  github: {
    flags: ["--scheme", "GitHub"],
    sign: async (body, { id, secrets }) => ({
      "x-github-delivery": id,
      "x-github-event": "push",
      "x-hub-signature-256": await octokit.sign(secrets[0], body),
    }),
    async verify(body, headers) {
      if (!(await octokit.verify(SECRET, body, headers["x-hub-signature-256"]))) throw new Error("No match");
    },
  },
};
