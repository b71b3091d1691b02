import { describePageFault } from "../browser/traffic.ts";
import { isField } from "../browser/view.ts";
import { type Expected, type Shortfall, shortfallOf } from "./calls.ts";
import type { Driving } from "./drive.ts";
import { type Finding, fail, failUnseen, pass, undetermined } from "./finding.ts";
import { missingFrom, satisfies, unwantedIn, type Wording } from "./page-text.ts";
import type { SeenCall } from "./seen-call.ts";

/** How an API refuses a value, as against a path or a key. */
const BAD_INPUT = [400, 404, 409, 422];

export interface Wanted {
  calls: readonly Expected[];
  never: readonly Expected[];
  wording: Wording;
  /** What the step says to do in the page, if anything. */
  action: string | undefined;
  /** Whether the app was set going by something other than the page: a delivery, or a command. */
  triggered: boolean;
  /** Whether an earlier step of the outcome has shown that pdesk can work this app. */
  proven: boolean;
}

/** A miss is the app's failure only where the way in which pdesk drove it cannot be the cause. */
export function judgeStep(
  wanted: Wanted,
  calls: readonly SeenCall[],
  forbidden: SeenCall | undefined,
  driving: Driving,
): Finding {
  const { wording, action } = wanted;
  if (forbidden) return fail(`It called ${told(forbidden)}, which it must not.`);

  const shortfall = shortfallOf(wanted.calls, calls);
  if (shortfall && shortfall.kind !== "unseen") return wrongCall(shortfall, driving);
  const last = driving.views.at(-1) ?? { text: "", blocks: [] };
  // A phrase that is only to be absent is trivially so before the action.
  const views = wording.text.length > 0 ? driving.views : [last];
  const isShown = views.some((view) => satisfies(view, wording));
  const isPositive = wanted.calls.length + wording.text.length > 0;
  const notDone = action !== undefined && !driving.acted;
  if (!shortfall && isShown) {
    const isRefused = !isPositive && wanted.proven && wanted.never.length > 0 && driving.exhausted;
    if (notDone && wanted.calls.length === 0 && !isRefused)
      return undetermined(`pdesk found no way to ${action}.`);
    if (driving.interrupted && !isPositive)
      return undetermined(`pdesk ran out of time while it tried to ${action}.`);
    return pass(whatWasSeen(wanted));
  }

  const whole = views.findLast((view) => missingFrom(view, wording).length === 0);
  const missing =
    views.map((view) => missingFrom(view, wording)).toSorted((a, b) => a.length - b.length)[0] ??
    wording.text;
  const lack = shortfall
    ? `No call of ${shortfall.expected.name} was seen.`
    : whole
      ? `It showed "${unwantedIn(whole, wording)}", which it must not.`
      : `It never showed ${quotedList(missing)}${missing.length < wording.text.length ? " with the rest" : ""}.`;
  const isBare = driving.views.every(({ controls }) => controls.length === 0);
  if (notDone && !isBare) return undetermined(`${lack} pdesk found no way to ${action}.`);
  const latest = calls.at(-1);
  if (latest && latest.status >= 400)
    return refusal(latest, driving, `${lack} Its last call was ${told(latest)}.`);
  if (driving.faults[0]) return failUnseen(`${lack} In the page, ${describePageFault(driving.faults[0])}.`);
  if (isBare || wanted.triggered || (driving.byPerson && driving.exhausted)) return failUnseen(lack);
  if (!driving.exhausted) return undetermined(`${lack} pdesk ran out of time while it looked.`);
  const hasFields = driving.views.some(({ controls }) => controls.some(isField));
  if (shortfall && hasFields)
    return undetermined(`${lack} pdesk may not have filled in its forms as a person would.`);
  return failUnseen(`${lack} Everything in sight was tried.`);
}

function wrongCall(shortfall: Exclude<Shortfall, { kind: "unseen" }>, driving: Driving): Finding {
  const { expected, call } = shortfall;
  if (shortfall.kind !== "field") {
    return shortfall.kind === "order"
      ? fail(`It called ${call.operation} before the calls that must come first, and not after them.`)
      : refusal(call, driving, `It called ${told(call)}, and not ${expected.statuses.join(" or ")}.`);
  }
  const { field, wanted, sent } = shortfall;
  if (sent.length === 0) return fail(`It called ${call.operation} without ${field}.`);
  const observed = `It called ${call.operation} with ${field} as "${sent[0]}", and not "${wanted}".`;
  const wasChosen =
    driving.acted &&
    !driving.byPerson &&
    expected.varying.includes(field) &&
    !driving.entered.includes(wanted);
  return wasChosen ? undetermined(`${observed} pdesk may have picked the wrong record.`) : fail(observed);
}

function refusal({ status, known }: SeenCall, { guessed }: Driving, observed: string): Finding {
  if (guessed.length === 0 || !known || !BAD_INPUT.includes(status)) return fail(observed);
  return undetermined(
    `${observed} pdesk had made up a value for ${quotedList([...new Set(guessed)])}: give one in fill.`,
  );
}

function whatWasSeen({ calls, never, wording, proven }: Wanted): string {
  const unwanted = [...wording.absent, ...wording.notBeside];
  return [
    calls.length > 0 && `It called ${calls.map(({ name }) => name).join(", then ")}.`,
    never.length > 0 &&
      `${proven ? "After that, it" : "It"} did not call ${never.map(ruledOut).join(" or ")}.`,
    wording.text.length > 0 && `It showed ${quotedList(wording.text)}.`,
    unwanted.length > 0 && `It left out ${quotedList(unwanted)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The same operation may rightly have been called in another way. */
function ruledOut({ name, fields, statuses }: Expected): string {
  const sent = fields.length > 0 ? ` with that ${fields.map(([field]) => field).join(" and ")}` : "";
  return `${name}${sent}${statuses.join() === "2xx" ? "" : ` and get ${statuses.join(" or ")}`}`;
}

function told({ operation, status }: SeenCall): string {
  return `${operation}, which answered ${status}`;
}

function quotedList(phrases: readonly string[]): string {
  return phrases.map((phrase) => `"${phrase}"`).join(", ");
}
