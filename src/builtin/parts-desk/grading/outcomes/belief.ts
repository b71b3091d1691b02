import type { Change } from "../../../../grade/browser/text-changes.ts";
import { isAccepted } from "../../../../serve/webhooks/post.ts";
import type { DeliveryTest } from "../delivery-test.ts";
import { gainsSign, hasBadge, mentionsRejection, speaksOfStatus, turnsConfirmed } from "../status-wording.ts";

const TICKED = /[✓✔✅☑]|\b(yes|true)\b/iu;

/** What showed after the bad deliveries that means that one was believed, or failing that, that may mean it. */
export function beliefIn({ bad, badChanges, genuineChanges, readEarly }: DeliveryTest): {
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
  return rows.map((row) => row.replace(/[\w:.-]*\d[\w:.-]*/g, "0"));
}
