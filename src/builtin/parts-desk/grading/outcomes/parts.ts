import { mentions, type View } from "../../../../grade/browser/view.ts";
import { fail, pass, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { count } from "../../../../system/text/plural.ts";
import { insertParts } from "../../methods/jobs.ts";
import type { Part } from "../../schemas.ts";
import { ADDED_PART } from "../car.ts";
import { type Observations, quote, triedIn } from "../observations.ts";
import { describeRefusal } from "../record.ts";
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
      mentions(view.text, ADDED_PART) && !view.controls.some(({ value }) => value === ADDED_PART);
    if (
      order &&
      efforts.part?.end === "exhausted" &&
      record.answered(insertParts).length === 0 &&
      views.some(listed)
    )
      return fail(
        `The page listed "${ADDED_PART}", but the app went on to order without ever sending it to the API.`,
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

/** The job's parts after each call that left it with a part that it was not opened with. */
export function additions({ record }: Observations): Part[][] {
  const job = record.job();
  const names = [job?.output.id, job?.output.external_id].map((name) => JSON.stringify(name));
  return record
    .answered(insertParts)
    .filter(({ input }) => job && names.some((name) => JSON.stringify(input).includes(name)))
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
