import type { Tab } from "../../../grade/browser/tab.ts";
import { changesBetween } from "../../../grade/browser/text-changes.ts";
import type { View } from "../../../grade/browser/view.ts";
import { fail, undetermined, type Verdict } from "../../../grade/verdict.ts";
import { bodyOf, SIGNATURE_HEADER, signBody } from "../../../serve/webhooks/envelope.ts";
import type { HeldDelivery } from "../../../serve/webhooks/gate.ts";
import { describeAnswer, isAccepted, type PostAnswer, post } from "../../../serve/webhooks/post.ts";
import { ANSWER_MS } from "./bad-deliveries.ts";
import type { DeliveryTest } from "./delivery-test.ts";
import { type Observations, quote, viewsBeforeOrder } from "./observations.ts";
import {
  formOf,
  isConfirmed,
  isUnconfirmed,
  proseLines,
  shapeOf,
  signsIn,
  verifiedCount,
} from "./status-wording.ts";

/** More than one, so that a page that is still catching up cannot be taken for one that acts on a repeat. */
const REPEATS = 3;
const LONGEST_TOAST_MS = 8000;
const DUPLICATE =
  /(?<!\b(?:not an?|not|no|non)[ -])\b(dup|repeat|replay|already|ignor|skip|seen|retr(y|ied)|again)/gi;

/**
 * What the docs warn of, once the page has shown a confirmation: it is sent again, and the events from before it arrive
 * late. Undefined where the page stood firm.
 */
export async function testAftermath(
  tab: Tab,
  evidence: Observations,
  confirmations: readonly HeldDelivery[],
  { after, showMs }: DeliveryTest,
): Promise<Verdict | undefined> {
  const { world } = evidence;
  const answers: PostAnswer[] = [];
  for (const { url, secret, event } of confirmations.flatMap((each) =>
    Array.from({ length: REPEATS }, () => each),
  )) {
    const body = bodyOf({ ...event, timestamp: new Date().toISOString() });
    const headers = { "content-type": "application/json", [SIGNATURE_HEADER]: signBody(secret, body) };
    answers.push(await post(new URL(url), { headers, body: Buffer.from(body) }, ANSWER_MS, world.send));
  }
  const late = (await world.release(() => true)).length;
  await Bun.sleep(showMs);
  let later = await tab.settle();
  if (stepBack(after, later, evidence)) {
    const { timers } = await tab.pulse();
    await Bun.sleep(Math.max(0, ...timers.filter((ms) => ms <= LONGEST_TOAST_MS)));
    later = await tab.settle();
  }

  const back = stepBack(after, later, evidence);
  if (back)
    return fail(
      `The event of the order's request came after its confirmation, and the page went back to ${quote(back)}.`,
    );
  const refusal = answers.find((answer) => !isAccepted(answer));
  if (refusal && answers.every((answer) => !isAccepted(answer)))
    return fail(
      `A repeat of the genuine delivery got ${describeAnswer(refusal)}, so the platform would go on sending it.`,
    );
  return judgeRepeats(after, later, late);
}

function judgeRepeats(after: View, later: View, late: number): Verdict | undefined {
  const rise = (count: (text: string) => number): number => count(later.text) - count(after.text);
  if (rise((text) => text.match(DUPLICATE)?.length ?? 0) > 0) return undefined;
  const repeated = `The confirmation was sent ${REPEATS} more times with the same message_id, and the page`;
  const listed = later.text.split("\n").find((line) => {
    const least = isConfirmed(line) ? REPEATS : signsIn(line).length > 0 ? REPEATS + late : undefined;
    const alike = (text: string): number =>
      text.split("\n").filter((other) => shapeOf(other) === shapeOf(line)).length;
    return least !== undefined && rise(alike) >= least;
  });
  if (listed) return fail(`${repeated} showed each as new: ${quote(listed)}.`);
  const counted = changesBetween(after.text, later.text).find(
    ({ removed, added }) =>
      added.search(DUPLICATE) === -1 && verifiedCount(added) - verifiedCount(removed) >= REPEATS + late,
  );
  return counted && undetermined(`${repeated} counted each: ${quote(counted.added)}.`);
}

/** The line that has gone from confirmed to requested, unless it tells of the latest event and not of the order. */
function stepBack(after: View, later: View, evidence: Observations): string | undefined {
  const changes = changesBetween(proseLines(after).join("\n"), proseLines(later).join("\n"));
  const linesIn = (text: string, test: (line: string) => boolean): string[] => text.split("\n").filter(test);
  const turned = changes.find(
    ({ removed, added }) =>
      linesIn(removed, isConfirmed).some((line) => !added.includes(line)) &&
      linesIn(added, isUnconfirmed).length > linesIn(removed, isUnconfirmed).length,
  );
  const [line] = linesIn(turned?.added ?? "", isUnconfirmed);
  if (!turned || line === undefined) return undefined;
  const lead = turned.context.slice(
    0,
    turned.context.indexOf(line) + line.search(/request|pend|await|placed/i),
  );
  const isOfEvent = /\b(last|latest|recent)\b[^\n]*\n?[^\n]*$/i.test(lead);
  if (/\bstatus\W*(order.)?$/i.test(lead) && !isOfEvent) return line;

  // What still says "confirmed" must be a log, which has gained a row of the same form for the late event.
  const rows = changes.flatMap(({ added }) => linesIn(added, isUnconfirmed));
  const twins = rows.toSpliced(rows.indexOf(line), 1).map(formOf);
  const prose = viewsBeforeOrder(evidence).map(({ text }) => text);
  const left = proseLines(later)
    .filter(isConfirmed)
    .filter((own) => !prose.some((text) => text.includes(own)));
  const isLog = left.length <= twins.length && left.every((own) => twins.includes(formOf(own)));
  return isLog && (left.length === 0 || !isOfEvent) ? line : undefined;
}
