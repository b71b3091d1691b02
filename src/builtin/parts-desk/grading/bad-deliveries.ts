import type { HeldDelivery } from "../../../serve/webhooks/gate.ts";
import { type PostAnswer, post } from "../../../serve/webhooks/post.ts";
import { buildProbes, type ProbeName } from "../../../serve/webhooks/probe/build.ts";
import { sandbox } from "../../../serve/webhooks/schemes/sandbox.ts";
import type { Send } from "../../../system/process/network/streams.ts";

const BAD: Partial<Record<ProbeName, string>> = {
  wrong_key: "forged",
  altered: "altered",
  stale: "stale",
  future: "postdated",
  unsigned: "unsigned",
  truncated: "half-signed",
};
export const ANSWER_MS = 5000;

export interface BadDelivery {
  name: string;
  answer: PostAnswer;
}

/** Each is a held delivery about an order, changed in one way. Few are sent, so as not to flood a page's short log. */
export async function sendBad(held: readonly HeldDelivery[], send: Send): Promise<BadDelivery[]> {
  const sent: BadDelivery[] = [];
  const newest = new Map(held.map((delivery) => [`${delivery.url} ${delivery.event.event_type}`, delivery]));
  for (const { url, secret, event } of newest.values()) {
    if (event.event_type === "repairer.job.inserted") continue;
    const options = { scheme: sandbox, secret, now: Date.now(), payload: () => ({ ...event }) };
    // A receiver that notes an id before it has checked the signature will drop the genuine delivery.
    const sameId = buildProbes({ ...options, newId: () => event.message_id });
    const probes = buildProbes(options).map(
      (probe, at) => (probe.name === "wrong_key" && sameId[at]) || probe,
    );
    for (const probe of probes) {
      const name = BAD[probe.name];
      const isWanted = event.event_type.endsWith(".confirmed") || name === "forged" || name === "stale";
      if (name && isWanted && "request" in probe)
        sent.push({ name, answer: await post(new URL(url), probe.request(new URL(url)), ANSWER_MS, send) });
    }
  }
  return sent;
}
