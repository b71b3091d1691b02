import { fail, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { isLoopbackHost } from "../../../../system/http/hosts.ts";
import { subscribe } from "../../methods/subscriptions.ts";
import { type Evidence, filesAreAll, quote } from "../evidence.ts";
import { describeRefusal } from "../record.ts";

const SUBSCRIBES =
  /\bsubscribe|\b(enable|connect|register|start|turn on|set up)\b.*\b(live|webhook|updates)/i;

/** Outcome 5, where no delivery could be tested. */
export function judgeWithoutDeliveries(evidence: Evidence): Verdict {
  const { world, record, files } = evidence;
  const urls = world.subscriptions().map(({ url }) => new URL(url));
  const asked = record.answered(subscribe).length > 0;
  const cannotSubscribe = filesAreAll(evidence) && !files.holds.has("subscribing") && !asked;
  if (cannotSubscribe) return fail("The app never subscribed to webhooks, and none of its files could.");
  if (record.order()?.status !== "order_confirmed")
    return undetermined("No order was confirmed, so there was no change of status to deliver.");
  const tunnel = urls.findLast(({ hostname }) => !isLoopbackHost(hostname));
  if (tunnel)
    return undetermined(
      `The app subscribed only at ${tunnel.origin}, and grading delivers to nothing but the app's own ports.`,
    );
  const refusal = record.refused(subscribe).at(-1);
  if (refusal && !asked) return fail(`The app has no subscription: ${describeRefusal(refusal)}.`);
  if (asked)
    return undetermined(
      `The app subscribed at ${urls.at(-1)?.origin ?? "a URL"}, but no event was bound for a port that it listens on.`,
    );
  const button = evidence.views
    .flatMap(({ controls }) => controls)
    .find(({ role, name }) => role === "button" && SUBSCRIBES.test(name));
  if (button)
    return undetermined(`The app did not subscribe. It may do so when ${quote(button.name)} is pressed.`);
  if (files.holds.has("tunnel"))
    return undetermined("The app did not subscribe. It may have been waiting for a tunnel.");
  if (files.holds.has("webhookSecret"))
    return undetermined(
      "The app did not subscribe, and holds the secret of a subscription that this world lacks for its port. Pass --trial.",
    );
  return fail(
    "The app placed an order and never subscribed to webhooks, so its status can come only from polling.",
  );
}
