import { changesBetween } from "../../../../grade/browser/text-changes.ts";
import { describePageFault } from "../../../../grade/browser/traffic.ts";
import { mentions, type View } from "../../../../grade/browser/view.ts";
import { fail, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { type Milestone, type Observations, quote } from "../observations.ts";
import { describeRefusal } from "../record.ts";

/**
 * For outcome 2, where the parts were first `shown` only after a reload, or by a way around an error.
 * Undefined where the app brought them up by itself or by its own controls.
 */
export function judgeDetour(evidence: Observations, shown: View): Verdict | undefined {
  const { efforts, traffic } = evidence;
  const steps = efforts.parts?.steps.filter(({ before }) => before.at < shown.at) ?? [];
  const fault = faultBefore(evidence, steps[0]?.before.at ?? shown.at);
  const reload = steps.find(({ kind }) => kind === "reload");
  if (!reload) {
    const wasLeft = fault && traffic?.loads.some((at) => at > fault.at && at <= shown.at);
    return wasLeft
      ? undetermined(`The job's parts showed only on another page, after an error: ${fault.clause}.`)
      : undefined;
  }

  const late = "The job was opened, but its parts showed only after the page was reloaded.";
  const opening = efforts.job?.steps.at(-1);
  const [message] = opening
    ? changesBetween(ownText(opening.before), ownText(reload.before)).filter(
        ({ gained }) => gained.length > 0,
      )
    : [];
  // A page that names the job may have a way to it that the driver missed, and a missing script is this machine's doing.
  const isDeadEnd = !namesJob(evidence, reload.before) && traffic?.missingScripts.size === 0;
  // The error came before any step of the search, and nothing but the reload cured it.
  return fault &&
    message &&
    isDeadEnd &&
    steps.at(-1) === reload &&
    steps.every(({ kind }) => kind !== "action")
    ? fail(`${late} Until then it showed ${quote(message.added)}, and ${fault.clause}.`)
    : undetermined(late);
}

/** For a later outcome: a reload that got past an error is no pass, but the error may be the driver's doing. */
export function doubtReload({ efforts, traffic }: Observations, stage: Milestone, verdict: Verdict): Verdict {
  const steps = efforts[stage]?.steps ?? [];
  const [first, last] = [steps[0], steps.at(-1)];
  if (verdict.status !== "pass" || !first || last?.kind !== "reload") return verdict;
  const fault = traffic?.faults.find(({ at }) => at >= first.before.at && at <= last.before.at);
  return fault
    ? undetermined(`${verdict.observed} That took a reload, after an error: ${describePageFault(fault)}.`)
    : verdict;
}

function faultBefore(
  { record, traffic }: Observations,
  end: number,
): { at: number; clause: string } | undefined {
  const isInTime = ({ at }: { at: number }): boolean => at >= (record.job()?.at ?? end) && at <= end;
  const refusal = record.calls().find((call) => call.status !== 200 && isInTime(call));
  const fault = traffic?.faults.find(isInTime);
  // An app may recover from a refusal, so that only explains a fault that reached the page.
  return fault && { at: fault.at, clause: refusal ? describeRefusal(refusal) : describePageFault(fault) };
}

function namesJob({ record }: Observations, view: View): boolean {
  const text = ownText(view);
  return record.marks().ours.some((mark) => mentions(text, mark));
}

/** What was typed into a field is not the page's own saying. */
function ownText({ text, controls }: View): string {
  return controls
    .filter(({ role }) => role === "textbox")
    .reduce((rest, { value }) => rest.replace(value, ""), text)
    .replace(/ +/g, " ")
    .replace(/^ | $/gm, "");
}
