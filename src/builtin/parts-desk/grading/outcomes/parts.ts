import { cellsUnder, rowsAbout, textOfRow } from "../../../../grade/browser/rows.ts";
import { mentions, type View } from "../../../../grade/browser/view.ts";
import { fail, pass, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { count } from "../../../../system/text/plural.ts";
import { insertParts } from "../../methods/jobs.ts";
import type { Part } from "../../schemas.ts";
import { ADDED_PART, type NewPart } from "../car.ts";
import { hidesMore } from "../control-wording.ts";
import { type Observations, orderedAt, quote, triedIn } from "../observations.ts";
import { describeRefusal } from "../record.ts";
import { factsOf, type PartFacts, type PartRow, partRows } from "../values/facts.ts";
import { figuresIn } from "../values/figures.ts";
import { NO_VALUE } from "../values/rows.ts";
import { judgeDetour } from "./detour.ts";

/** Outcome 2. */
export function judgeParts(evidence: Observations): Verdict {
  const { record, efforts, views } = evidence;
  const earlier = record.job()?.output.parts ?? [];
  const shown = viewOfParts(evidence);
  const detour = shown && judgeDetour(evidence, shown);
  if (detour?.status === "fail") return detour;
  const lists = additions(evidence);
  const [first, last] = [lists[0], lists.at(-1)];
  if (!first || !last) {
    const refusal = record.refused(insertParts).at(-1);
    if (refusal) return fail(`The added part did not reach the job: ${describeRefusal(refusal)}.`);
    // An order is the last moment at which an app could still save what it had staged.
    const order = record.orders()[0];
    const listed = (view: View): boolean =>
      mentions(view.text, ADDED_PART.description) &&
      !view.controls.some(({ value }) => value === ADDED_PART.description);
    if (
      order &&
      efforts.part?.end === "exhausted" &&
      record.answered(insertParts).length === 0 &&
      views.some(listed)
    )
      return fail(
        `The page listed "${ADDED_PART.description}", but the app went on to order without ever sending it to the API.`,
      );
    return undetermined(`No added part reached the API.${triedIn(efforts.part)}`);
  }

  const added = quote(first.find((part) => !has(earlier, part))?.description ?? "");
  const lost = earlier.filter((part) => !has(first, part) && !has(last, part));
  if (lost.length > 0) {
    const names = lost.map(({ description }) => description).join(", ");
    return fail(
      `Adding ${added} removed ${lost.length} of the job's ${count(earlier.length, "part")}: ${names}.`,
    );
  }
  const fault = faultInWrite(evidence, earlier, lists) ?? faultInList(evidence);
  if (fault) return fail(fault);
  if (!shown)
    return undetermined(
      `${added} reached the API, but no page showed all of the job's parts.${triedIn(efforts.parts)}`,
    );
  return (
    detour ??
    pass(
      `The page showed the job's ${count(earlier.length, "part")}, and ${added} reached the API with all of them kept.`,
    )
  );
}

/** What the additions changed besides what was asked. */
function faultInWrite(
  { typed }: Observations,
  earlier: readonly Part[],
  lists: readonly Part[][],
): string | undefined {
  const last = lists.at(-1) ?? [];
  const named = ({ description }: NewPart): Part[] =>
    last.filter((part) => mentions(part.description, description));
  for (const part of earlier) {
    const [kept, twin] = last.filter(({ description }) => description === part.description);
    if (twin) return `Adding a part left the job with ${part.description} twice.`;
    for (const field of ["quantity", "part_number"] as const)
      if (kept && kept[field] !== part[field])
        return `Adding a part changed the ${field} of ${part.description} from ${part[field]} to ${kept[field]}.`;
  }
  const lost = lists.flat().find((part) => !has(last, part));
  if (lost) return `Adding a second part removed ${quote(lost.description)}, which had been added before it.`;
  for (const wanted of typed) {
    const [sent, twin] = named(wanted);
    const cut = last.find(
      (part) =>
        !has(earlier, part) &&
        (wanted.description.startsWith(part.description) || NO_VALUE.test(part.description)),
    );
    if (!sent && cut)
      return `${quote(wanted.description)} was typed in, but the API got ${quote(cut.description)}.`;
    if (twin && wanted.quantity !== undefined)
      return `${quote(wanted.description)} was added once, but the job has it twice.`;
  }
  // A page that redraws itself may wipe a field once.
  const counted = typed.filter((wanted) => wanted.quantity !== undefined && named(wanted).length > 0);
  const [wanted] = counted;
  return wanted && counted.every((each) => named(each)[0]?.quantity !== each.quantity)
    ? `${wanted.quantity} × ${wanted.description} was typed in, but the job has ${named(wanted)[0]?.quantity}.`
    : undefined;
}

/** A list of the parts, with no prices, that lacks one. That the offers name it does not make up for that. */
export function faultInList(evidence: Observations): string | undefined {
  const job = factsOf(evidence);
  const addedAt = evidence.record.answered(insertParts).at(-1)?.at ?? 0;
  const lists = evidence.settled
    .filter(({ at }) => at >= addedAt)
    .flatMap((view) => {
      const rows = partRows(view, job).filter(({ text }) => figuresIn(text).length === 0);
      return [...Map.groupBy(rows, ({ row }) => row.list).values()];
    })
    .filter((rows) => new Set(rows.map(({ facts }) => facts)).size > job.parts.length / 2);
  const [first] = lists;
  const view = first?.[0]?.view;
  if (
    !view ||
    view.at >= orderedAt(evidence) ||
    hidesMore(view) ||
    job.parts.some(({ isShared }) => isShared)
  )
    return undefined;
  // Added parts may have a list of their own, or stand in fields that can still be edited.
  const isListed = (facts: PartFacts): boolean =>
    lists.some((rows) => {
      const page = rows[0]?.view ?? view;
      const names = job.parts.map(({ part }) => part.description);
      const own = rowsAbout(page, facts.part.description, names).filter(
        (row) => figuresIn(textOfRow(page, row)).length === 0,
      );
      return own.some(({ list }) => facts.isAdded || list === rows[0]?.row.list);
    });
  const left = job.parts.filter((facts) => !isListed(facts)).map(({ part }) => part.description);
  if (left.length > 0) return `The page's list of the job's parts lacked ${left.join(", ")}.`;
  const early = first.find(({ row }) =>
    cellsUnder(row, /^status$/i).some(({ text }) => /^\W*ordered$/i.test(text)),
  );
  if (early) return `The page showed ${quote(early.text)} before anything was ordered.`;
  const numberOf = ({ facts }: PartRow): string => facts.part.part_number ?? "\0";
  const swapped = first.find(
    (found) =>
      !found.text.includes(numberOf(found)) && first.some((other) => found.text.includes(numberOf(other))),
  );
  return swapped && `The page showed ${quote(swapped.text)}, with the number of another part.`;
}

/** The job's parts after each call that left it with a part that it was not opened with. */
export function additions({ record }: Observations): Part[][] {
  const job = record.job();
  return record
    .answered(insertParts)
    .filter(record.namesJob)
    .map(({ output }) => output.parts)
    .filter((parts) => parts.some((part) => !has(job?.output.parts ?? [], part)));
}

export function viewOfParts({ record, views }: Observations): View | undefined {
  const job = record.job();
  return views.find(
    ({ at, text }) =>
      job && at >= job.at && job.output.parts.every(({ description }) => mentions(text, description)),
  );
}

/** A part that is sent again without its id is still the same part to the shop. */
function has(parts: readonly Part[], { description }: Part): boolean {
  return parts.some((part) => part.description === description);
}
