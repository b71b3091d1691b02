import { type Change, isCounting } from "../../../../grade/browser/text-changes.ts";
import { PICTURE } from "../../../../grade/browser/view.ts";
import { fail, pass, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { describeAnswer, isAccepted } from "../../../../serve/webhooks/post.ts";
import { isLoopbackHost } from "../../../../system/http/hosts.ts";
import { subscribe } from "../../methods/subscriptions.ts";
import type { DeliveryTest } from "../delivery-test.ts";
import { filesAreAll, type Observations, quote } from "../observations.ts";
import { describeRefusal } from "../record.ts";
import {
  gainsSign,
  hasBadge,
  mentionsRejection,
  saysConfirmed,
  shapeOf,
  signsIn,
  speaksOfStatus,
  turnsConfirmed,
} from "../status-wording.ts";

const SYMBOL = new RegExp(`[✓✔✅☑🔒🔐🛡${PICTURE}]`, "u");

/** A verdict on one page, and whether another page of the app could still overturn it. */
export type PageVerdict = Verdict & { final: boolean };

const final = (verdict: Verdict): PageVerdict => ({ ...verdict, final: true });
const open = (verdict: Verdict): PageVerdict => ({ ...verdict, final: false });

/** Outcome 5, on one open page. */
export function judgeDeliveries(test: DeliveryTest, { views }: Observations): PageVerdict {
  const { bad, genuine, genuineChanges, after } = test;
  const answers = [...new Set(bad.map(({ name, answer }) => `${name} ${describeAnswer(answer)}`))].join(", ");
  if (test.touched) return final(undetermined("The page was used or reloaded while it was being watched."));

  const signed = genuineChanges.find(gainsSign);
  const attempts = genuine.map(({ attempt }) => attempt);
  const last = attempts.at(-1);
  if (last && !signed && !attempts.some((attempt) => attempt.kind === "answered" && attempt.status < 300)) {
    const answer =
      last.kind === "answered" ? `was answered ${last.status}` : `did not get through (${last.reason})`;
    return final(fail(`The genuine delivery ${answer}. Before it: ${answers}.`));
  }
  const { sure, possible } = beliefIn(test);
  const afterBad = `After bad deliveries (${answers}) and before the genuine one, the page showed`;
  if (sure) return final(fail(`${afterBad} ${quote(sure.added)}.`));

  const news = newsIn(test);
  const aboutStatus = news.find(isAboutStatus);
  const hasNewSign = signsIn(after.text).some((sign) => !views[0]?.text.includes(sign));
  const shown = signed ?? (hasNewSign || hasBadge(after.text) ? aboutStatus : undefined);
  if (!shown) return open(news.length > 0 ? withoutSign(test, news) : withoutChange(test, hasNewSign));

  const changed = `changed the open page to ${quote(shown.added)}`;
  if (possible)
    return final(undetermined(`${afterBad} ${quote(possible.context)}. One may have been believed.`));
  if (test.wasSlow && bad.some(({ answer }) => isAccepted(answer)))
    return final(undetermined(`The page is too slow to tell which delivery changed it (${answers}).`));
  if (test.mayBePoll)
    return open(
      undetermined("The page changed after the genuine delivery, but the app polled the API just then."),
    );
  if (!saysConfirmed(after)) {
    const isStuck = /requested/i.test(shown.added);
    return open(
      (isStuck ? fail : undetermined)(`The genuine deliveries ${changed}, but never to confirmed.`),
    );
  }
  const sign = signed ? "" : `, beside ${quote(signsIn(after.text).at(-1) ?? "")}`;
  return final(pass(`Bad deliveries were not believed (${answers}). The genuine one ${changed}${sign}.`));
}

/** What came and went before the genuine delivery too is the page's own restlessness. */
function newsIn({ badChanges, genuineChanges }: DeliveryTest): Change[] {
  const restless = new Set(badChanges.flatMap(({ added, removed }) => [added, removed]));
  return genuineChanges.filter(
    ({ added, gained }) => added !== "" && !restless.has(added) && !mentionsRejection(gained.join(" ")),
  );
}

function isAboutStatus(change: Change): boolean {
  const { added, context } = change;
  if (isCounting(change)) return /^\d+$/.test(added) && hasBadge(context);
  return turnsConfirmed(change) || speaksOfStatus(added) || hasBadge(context);
}

function withoutSign({ after }: DeliveryTest, news: readonly Change[]): Verdict {
  const aboutStatus = news.find(isAboutStatus);
  const changed = `The genuine delivery changed the page to ${quote((aboutStatus ?? news[0])?.added ?? "")}`;
  if (!aboutStatus) return undetermined(`${changed}, which says nothing of status.`);
  const mayBeSign = signsIn(after.text).length > 0 || news.some(({ gained }) => SYMBOL.test(gained.join("")));
  return (mayBeSign ? undetermined : fail)(`${changed}, with no clear sign that it was verified.`);
}

function withoutChange(test: DeliveryTest, hasNewSign: boolean): Verdict {
  const { between, after, refresh, waitedMs } = test;
  const unchanged = `The genuine delivery was accepted, but the open page did not change in ${(waitedMs / 1000).toFixed(1)} s`;
  if (refresh === "slow") return undetermined(`${unchanged}. It may refresh itself more slowly.`);
  if (!speaksOfStatus(after.text))
    return undetermined(`${unchanged}, and it may not be the page for status.`);
  if (between.text !== after.text && hasBadge(after.text))
    return undetermined(`${unchanged}, but for a time on it.`);
  if (test.sawEarlier && hasNewSign && saysConfirmed(after))
    return undetermined(
      `${unchanged}. It said confirmed already, and an earlier delivery may have put its sign there.`,
    );
  return fail(`${unchanged}${refresh === "none" ? ", and has no way to without a reload" : ""}.`);
}

const TICKED = /[✓✔✅☑]|\b(yes|true)\b/iu;

/** What showed after the bad deliveries that means that one was believed, or failing that, that may mean it. */
function beliefIn({ bad, badChanges, genuineChanges, readEarly }: DeliveryTest): {
  sure?: Change;
  possible?: Change;
} {
  // Words such as "not stale" may be part of how the page describes a good delivery.
  const usual = new Set(genuineChanges.find(gainsSign)?.gained);
  const changes = badChanges.filter(
    ({ gained }) => !mentionsRejection(gained.filter((word) => !usual.has(word)).join(" ")),
  );
  const standsAlone = ({ context }: Change): boolean => !mentionsRejection(context);
  if (!bad.some(({ answer }) => isAccepted(answer)))
    return {
      sure: changes.find((change) => gainsSign(change) && turnsConfirmed(change) && standsAlone(change)),
    };

  const flips = (change: Change): boolean =>
    turnsConfirmed(change) && !readEarly && !mentionsRejection(change.added);
  // A log may show good deliveries with no word of its own, under a heading or with a tick.
  const goodRows = new Set(genuineChanges.flatMap(rowsOfEvents));
  const alike = (change: Change): string[] => rowsOfEvents(change).filter((row) => goodRows.has(row));
  const sameCounter = ({ added, context }: Change): boolean =>
    /^\d+$/.test(added) && hasBadge(context) && genuineChanges.some(({ removed }) => removed === added);
  return {
    sure: changes.find(
      (change) =>
        gainsSign(change) ||
        alike(change).some((row) => TICKED.test(row)) ||
        (flips(change) && standsAlone(change)),
    ),
    possible: changes.find((change) => flips(change) || sameCounter(change) || alike(change).length > 0),
  };
}

/** The added lines that speak of status, without their ids and times. */
function rowsOfEvents({ added, gained }: Change): string[] {
  const rows = speaksOfStatus(gained.join(" ")) ? added.split("\n").filter(speaksOfStatus) : [];
  return rows.map(shapeOf);
}

const SUBSCRIBES =
  /\bsubscribe|\b(enable|connect|register|start|turn on|set up)\b.*\b(live|webhook|updates)/i;

/** Outcome 5, where no delivery could be tested. */
export function judgeWithoutDeliveries(evidence: Observations): Verdict {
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
