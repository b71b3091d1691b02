import * as v from "valibot";
import type { AppState } from "../../grade/review/app-runner.ts";
import type { Review } from "../../record/formats/review.ts";
import { parseReceiverUrl } from "../../serve/webhooks/post.ts";
import { buildProbes } from "../../serve/webhooks/probe/build.ts";
import { judgeProbes } from "../../serve/webhooks/probe/judge.ts";
import { sendProbes } from "../../serve/webhooks/probe/send.ts";
import { chooseScheme, type SchemeChoice } from "../../serve/webhooks/schemes/choose.ts";
import { usageError } from "../../system/error.ts";

/** A receiver that the sandbox knows of, or one that the reviewer typed. */
export const ProbeTarget = v.union([
  v.object({ receiver: v.string() }),
  v.object({ url: v.string(), secret: v.string(), scheme: v.string() }),
]);

/** `signing` is the scenario's own. Its other settings hold wherever its scheme is chosen. */
export async function probe(
  target: v.InferOutput<typeof ProbeTarget>,
  { bench, ownUrl }: AppState,
  signing: SchemeChoice | undefined,
  now: number,
): Promise<Review["probes"]> {
  const isKnown = "receiver" in target;
  const receiver = isKnown
    ? bench?.workbench.receivers?.(ownUrl).find(({ id }) => id === target.receiver)
    : { ...target, scheme: chooseScheme(target.scheme === signing?.scheme ? signing : target) };
  if (!receiver) throw usageError("no_receiver", "The app no longer has this receiver.", "Pick another.");
  const address = parseReceiverUrl(receiver.url.trim());
  const send = isKnown ? bench?.enclosure.fetch : undefined;
  const { status, probes } = judgeProbes(
    await sendProbes(address, buildProbes({ ...receiver, now }), undefined, send),
  );
  // The path of a webhook URL may hold a token.
  return {
    at: now,
    target: address.origin,
    status,
    results: probes.map(({ name, status, observed }) => ({ name, status, observed })),
  };
}
