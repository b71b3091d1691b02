import * as v from "valibot";
import type { Workbench } from "../../grade/workbench.ts";
import type { Review } from "../../record/formats/review.ts";
import { parseReceiverUrl } from "../../serve/webhooks/post.ts";
import { buildProbes, type ProbeOptions } from "../../serve/webhooks/probe/build.ts";
import { judgeProbes } from "../../serve/webhooks/probe/judge.ts";
import { sendProbes } from "../../serve/webhooks/probe/send.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { usageError } from "../../system/error.ts";

/** A receiver that the app subscribed in the sandbox, or one that the reviewer typed. */
export const ProbeTarget = v.union([
  v.object({ receiver: v.string() }),
  v.object({ url: v.string(), secret: v.string(), scheme: v.string() }),
]);

export async function probe(
  target: v.InferOutput<typeof ProbeTarget>,
  bench: Workbench | undefined,
  now: number,
): Promise<Review["probes"]> {
  const { url, ...options } =
    "receiver" in target ? subscribed(target.receiver, bench) : { ...target, scheme: chooseScheme(target) };
  const address = parseReceiverUrl(url.trim());
  const { status, probes } = judgeProbes(await sendProbes(address, buildProbes({ ...options, now })));
  // The path of a webhook URL may hold a token.
  return {
    at: now,
    target: address.origin,
    status,
    results: probes.map(({ name, status, observed }) => ({ name, status, observed })),
  };
}

function subscribed(id: string, bench: Workbench | undefined): Omit<ProbeOptions, "now"> & { url: string } {
  const receiver = bench?.receivers().find((each) => each.id === id);
  if (!receiver) throw usageError("no_receiver", "The app no longer has this subscription.", "Pick another.");
  return { url: receiver.url, secret: receiver.secret, payload: receiver.event, scheme: chooseScheme() };
}
