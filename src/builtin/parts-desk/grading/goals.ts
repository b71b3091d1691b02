import { answerField, fieldsOf, labelOf } from "../../../grade/browser/forms.ts";
import type { Goal, GoalResult } from "../../../grade/browser/goal.ts";
import { type Control, mentions, nearestMarks, type View } from "../../../grade/browser/view.ts";
import { CONFIRMING_SUPPLIER } from "../catalogue.ts";
import { insertParts } from "../methods/jobs.ts";
import { ADDED_PART, type NewPart, SECOND_PART } from "./car.ts";
import {
  ADDS_PART,
  BILLS,
  CONFIRMS,
  CONNECTS,
  commits,
  does,
  FETCHES_OFFERS,
  leavesJob,
  NOT_PART_FIELD,
  ORDERS,
  PART_FIELD,
  SAVES,
  SETTLES,
  STARTS_JOB,
  says,
  sendsVin,
  strays,
  TO_CART,
  VIN_FIELD,
} from "./control-wording.ts";
import type { Milestone, Observations } from "./observations.ts";
import { judgeInvoice } from "./outcomes/invoice.ts";
import { judgeOffers } from "./outcomes/offers.ts";
import { judgeOrder } from "./outcomes/order.ts";
import { additions, viewOfParts } from "./outcomes/parts.ts";
import { confirmerChoices, supplierOf } from "./supplier-choice.ts";

const CATCH_UP_MS = 2000;
const USES_SAMPLE = /sample|example|demo|^\W*(try|use)\b|\b[A-Z\d]{17}\b/i;

/** How the driver is steered through each stage. Nothing here decides an outcome. */
export function goalsFor(evidence: Observations, nudge: Goal["nudge"]): Record<Milestone, Goal> {
  const { record, world } = evidence;
  const currentParts = (): string[] =>
    world.world.store.job({ id: record.job()?.output.id ?? "" })?.parts.map((part) => part.description) ?? [];
  return {
    job: jobGoal(evidence),
    part: { ...partGoal(evidence, ADDED_PART), nudge },
    // It goes the way that the first one went, or not at all.
    secondPart: {
      ...partGoal(evidence, SECOND_PART),
      isReached: () =>
        additions(evidence)
          .flat()
          .some(({ description }) => mentions(description, SECOND_PART.description)),
      avoids: ({ name }) => !evidence.efforts.part?.steps.some((step) => step.name === name),
      isAllButSettled: () => true,
    },
    parts: {
      instruction: "Bring up the job's parts.",
      isReached: () => viewOfParts(evidence) !== undefined,
      leads: /\b(parts?|estimate)\b/i,
      mayReload: true,
      avoids: (control, view) => commits(control) || strays(control, view),
      nudge,
    },
    offers: {
      instruction: "Bring up the suppliers' offers.",
      isReached: () => judgeOffers(evidence).status === "pass",
      // The offers for a part that was just added may still be on their way.
      isAllButSettled: () =>
        judgeOffers(evidence).status === "fail" &&
        Date.now() - (record.answered(insertParts).at(-1)?.at ?? 0) > CATCH_UP_MS,
      patienceMs: CATCH_UP_MS,
      action: (control) => does(control, FETCHES_OFFERS),
      leads: /offer|price|pricing|quot|basket|supplier|sourc|refresh/i,
      avoids: (control, view) =>
        (commits(control) && !says(control, FETCHES_OFFERS)) || strays(control, view),
      nudge,
    },
    order: {
      instruction: `Order the parts from ${CONFIRMING_SUPPLIER.name}, the one supplier that can confirm.`,
      isReached: () => record.order() !== undefined,
      choices: (view) => confirmerChoices(view, currentParts()),
      action(control, view) {
        const rank = Math.max(does(control, ORDERS), does(control, /^\W*(confirm|submit)\b/i) / 4);
        const wording =
          Number(says(control, /\ball\b|everything/i)) - Number(says(control, /recommend|cheapest/i));
        return bySupplier(view, control, rank > 1 ? rank + wording / 2 : rank);
      },
      leads: /order|offer|basket|cart|quot|kauri/i,
      avoids: strays,
      nudge,
    },
    confirm: {
      instruction: "Get that order confirmed.",
      isReached: () => record.order()?.status === "order_confirmed",
      action: (control, view) =>
        says(control, /^\W*(place|order)\b/i) ? 0 : bySupplier(view, control, does(control, CONFIRMS)),
      leads: /supplier|vendor|orders?\b|status|track|pending/i,
      avoids: (control, view) =>
        strays(control, view) ||
        (control.role === "button" && says(control, ORDERS) && !says(control, CONFIRMS)),
      isAllButSettled: () => judgeOrder(evidence).status === "fail",
      // Some apps play the supplier by themselves, after a pause.
      patienceMs: 8000,
      nudge,
    },
    invoice: {
      instruction: "Bring up that order's reconciled invoice.",
      isReached: () => judgeInvoice(evidence).status === "pass",
      isAllButSettled: () => judgeInvoice(evidence).status === "fail",
      action: (control, view) =>
        bySupplier(view, control, Math.max(does(control, SETTLES), does(control, BILLS) / 2)),
      leads: /invoice|reconcil|bill|orders?\b|lines?\b|items?\b|breakdown|refresh/i,
      avoids: (control, view) =>
        strays(control, view) ||
        (control.role === "button" && says(control, ORDERS) && !says(control, BILLS)),
      patienceMs: 2000,
    },
  };
}

function jobGoal({ record, car }: Observations): Goal {
  const goal: Goal = {
    instruction: `Open a job for the VIN ${car.vin}.`,
    isReached: () => record.job() !== undefined,
    answer: (label) => (VIN_FIELD.test(label) ? car.vin : undefined),
    fallback: car.vin,
    action(control, view) {
      if (sendsVin(view, control)) return 5 + Number(says(control, STARTS_JOB));
      if (ownAnswerField(view, goal, control)) return says(control, ADDS_PART) ? 0 : 1;
      const isDecoded = control.role === "button" && mentions(view.text, car.model);
      const goesOn = isDecoded && says(control, /continue|next|confirm|yes/i);
      return Math.max(does(control, STARTS_JOB), does(control, CONNECTS) / 2, goesOn ? 2 : 0);
    },
    leads: /\b(new|job|jobs|vin|vehicle|start|desk|dashboard)\b/i,
    avoids: (control, view) =>
      (USES_SAMPLE.test(control.name) && !mentions(control.name, car.vin)) ||
      (commits(control) && !says(control, STARTS_JOB) && !mentions(view.text, car.vin)),
    patienceMs: 3000,
    isAllButSettled: () => [401, 409].includes(record.calls().at(-1)?.status ?? 0),
  };
  return goal;
}

function partGoal(evidence: Observations, { description, quantity }: Required<NewPart>): Goal {
  const goal: Goal = {
    instruction: `Add a part to that job, such as "${description}".`,
    isReached: () => additions(evidence).length > 0,
    answer: (label) => (PART_FIELD.test(label) && !NOT_PART_FIELD.test(label) ? description : undefined),
    fallback: description,
    choices(view) {
      const control = quantityField(view, goal, evidence);
      return control && control.value !== String(quantity) ? [{ control, value: String(quantity) }] : [];
    },
    action(control, view) {
      const field = sendsVin(view, control) ? undefined : ownAnswerField(view, goal, control);
      if (says(control, SAVES)) return field || mentions(view.text, description) ? 3 : 0;
      if (says(control, TO_CART)) return 0;
      if (!field) return does(control, ADDS_PART);
      const isUnderstood = goal.answer?.(labelOf(field)) !== undefined;
      return Math.max(does(control, ADDS_PART), isUnderstood ? 2 : 0) + Number(says(control, /add|\+/i));
    },
    leads: /\b(parts?|edit|estimate|missed)\b/i,
    avoids: (control, view) => commits(control) || leavesJob(control, view),
  };
  return goal;
}

/** What a search for a part's goal typed in, if it pressed the part in with one try. */
export function typedIn(
  effort: GoalResult | undefined,
  part: Required<NewPart>,
  evidence: Observations,
): NewPart[] {
  const [step, again] = effort?.steps.filter(({ answered }) => answered) ?? [];
  if (!step || again || effort?.end !== "reached") return [];
  const field = quantityField(step.before, partGoal(evidence, part), evidence);
  return [field?.value === String(part.quantity) ? part : { description: part.description }];
}

/** The one field for a quantity that belongs with the field for a new part, and with no part that is there already. */
function quantityField(view: View, goal: Goal, evidence: Observations): Control | undefined {
  const own = answerField(view, goal)?.control;
  const names = [...(evidence.record.job()?.output.parts ?? []), ...additions(evidence).flat()].map(
    ({ description }) => description,
  );
  if (!own || (own.senders.length === 0 && names.includes(own.value))) return undefined;
  const isCount = (field: Control): boolean =>
    field.role === "textbox" &&
    (/qty|quantity|how many/i.test(labelOf(field)) || (field.type === "number" && field.value === "1"));
  const fields = view.controls.filter(
    (field) => isCount(field) && field.frame === own.frame && field.senders.join() === own.senders.join(),
  );
  const [field, other] = fields;
  const isInList =
    field &&
    nearestMarks(view, field, names).found.length === 1 &&
    nearestMarks(view, own, names).found.length > 1;
  return other || isInList ? undefined : field;
}

function ownAnswerField(view: View, goal: Goal, button: Control): Control | undefined {
  const field = answerField(view, goal, button)?.control;
  return field && fieldsOf(view, button).includes(field) ? field : undefined;
}

/** Another supplier's button is a last resort. */
function bySupplier(view: View, control: Control, rank: number): number {
  const supplier = rank > 0 ? supplierOf(view, control) : undefined;
  return supplier === "other" ? 0.1 : rank + (supplier ? 2 : 0);
}
