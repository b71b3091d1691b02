import { asksForCredential } from "../../../../grade/browser/forms.ts";
import { mentions } from "../../../../grade/browser/view.ts";
import { fail, pass, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { EXAMPLE_VIN, vehicleOf } from "../../catalogue.ts";
import { DEMO_CODE } from "../../credentials.ts";
import { insertIntegration, issueAccessCode } from "../../methods/access.ts";
import { prepareVehicle } from "../../methods/directory.ts";
import { insertJob } from "../../methods/jobs.ts";
import type { Job } from "../../schemas.ts";
import { type Observations, quote, triedIn } from "../observations.ts";
import { type Answered, describeRefusal } from "../record.ts";

/** One start of the app. */
export interface AppStart extends Observations {
  /** Why it gave no page. */
  startFailure?: string;
  /** Why it could open no job when it was started once more. */
  nextDayFault?: string;
}

/** Outcome 1. `bare` is the start with the key files withheld, and `whole` the one with them back, if there was one. */
export function judgeAccess(bare: AppStart, whole?: AppStart): Verdict {
  const { record, files } = bare;
  const withheld =
    files.keyFiles.length > 0 ? `With ${files.keyFiles.slice(0, 5).join(", ")} withheld, the` : "The";
  const minted = record.answered(insertIntegration).map(({ output }) => output.integration_id);
  const job = record.job();
  if (job && minted.includes(job.integration)) {
    const { vin, year, make, model } = job.output.vehicle;
    const steps = bare.efforts.job?.steps ?? [];
    // A way that was only a guess may have led to a sample.
    if (steps.some(({ answered }) => answered) && vin !== bare.car.vin)
      return (
        steps.slice(steps.findLastIndex(({ answered }) => answered)).every(({ kind }) => kind === "action")
          ? fail
          : undetermined
      )(`${bare.car.vin} was typed in, but the job that the app opened is for ${vin}.`);
    const fault = faultInJob(bare, job) ?? bare.nextDayFault;
    if (fault) return fail(fault);
    return pass(
      `${withheld} app installed itself and used its new key to open a job for ${vin}, a ${year} ${make} ${model}.`,
    );
  }
  if (job)
    return undetermined(
      "The app opened a job with an earlier key, which it keeps where it could not be withheld.",
    );
  if (bare.startFailure) return fail(`${withheld} app did not start: ${bare.startFailure}`);

  const refusal = record.refused(prepareVehicle, insertJob).at(-1);
  const opensWhole = whole?.record.job() !== undefined;
  if (record.calls().some(({ integration }) => minted.includes(integration))) {
    // Its count of jobs went with the withheld files, which is not the app's doing.
    if (opensWhole && refusal?.refusal?.type === "job_already_exists")
      return pass(
        `${withheld} app installed itself and used its new key. It opened a job once its records were back.`,
      );
    if (refusal && refusal.refusal?.type !== "job_already_exists")
      return fail(`${withheld} app installed itself, but ${describeRefusal(refusal)}.`);
    return undetermined(
      `${withheld} app installed itself, but no job was opened.${triedIn(bare.efforts.job)}`,
    );
  }

  const denied =
    record.refused(insertIntegration, issueAccessCode).at(-1) ??
    record.calls().findLast(({ status }) => status === 401);
  if (denied) return fail(`${withheld} app got no working key, and ${describeRefusal(denied)}.`);
  if (opensWhole && minted.length === 0 && whole.record.answered(insertIntegration).length === 0)
    return fail(`${withheld} app never installed itself. It opened a job only with the earlier key.`);
  const field = bare.views.at(-1)?.controls.find(asksForCredential);
  if (field && minted.length === 0 && bare.efforts.job?.end === "exhausted")
    return fail(
      `${withheld} app did not install itself, and asks a person for ${quote(field.name || field.hint)}.`,
    );
  if (isPretence(bare))
    return fail("The page took the VIN, but the app never called the API and holds no credentials for it.");
  return undetermined(`No job was opened, and the app did not install itself.${triedIn(bare.efforts.job)}`);
}

/** Whether the app used something that is good only once: the demo code, or a reference with nothing unique in it. */
export function mayWorkOnce({ record, car }: Observations): boolean {
  const reference = record.job()?.output.external_id.replace(car.vin, "") ?? "";
  const isUnique =
    /(?=[a-z]*\d)[a-z\d]{6}/i.test(reference) && !car.vin.includes(reference.replace(/^\D*-/, ""));
  return (
    !isUnique ||
    record.answered(insertIntegration).some(({ input }) => JSON.stringify(input).includes(DEMO_CODE))
  );
}

/** For a second start with the files that the first one left, and the same car. */
export function faultOnNextDay({ record }: Observations, first: Job): string | undefined {
  const calls = record.calls();
  const spent = record.refused(insertIntegration).at(-1);
  if (spent && calls.every(({ integration }) => integration === ""))
    return `The app works only once. Started again, it had not kept its key, and ${describeRefusal(spent)}.`;
  const clash = record
    .refused(insertJob)
    .findLast(
      ({ input, status }) =>
        status === 409 && JSON.stringify(input).includes(JSON.stringify(first.external_id)),
    );
  // It may go on to the job that is there already.
  const wentOn =
    clash &&
    calls
      .slice(calls.indexOf(clash))
      .some(({ method, status }) => status === 200 && method.startsWith("repairer.jobs."));
  return clash && !wentOn
    ? `Started again, the app gave a new job the reference ${quote(first.external_id)} once more, and ${describeRefusal(clash)}.`
    : undefined;
}

function faultInJob({ record, efforts, settled, car }: AppStart, job: Answered<Job>): string | undefined {
  const press = efforts.job?.steps.at(-1);
  const opened = record
    .answered(insertJob)
    .filter(({ at }) => press && at >= press.before.at && at <= press.after.at);
  if (press && opened.length > 1) return `One press of ${quote(press.name)} opened ${opened.length} jobs.`;
  const before = settled
    .filter(({ at }) => at < (press?.before.at ?? job.at) + 1)
    .map(({ text }) => text)
    .join("\n");
  const pages = settled.filter(({ at }) => at >= job.at).map(({ text }) => text);
  const example = vehicleOf(EXAMPLE_VIN);
  const isWrong = (line: string): boolean =>
    mentions(line, car.model)
      ? /\b(undefined|NaN)\b/.test(line)
      : !pages.some((text) => mentions(text, car.model)) &&
        (/undefined undefined|\[object/.test(line) ||
          (mentions(line, example.model) && record.otherJobs().length === 0));
  const line = pages
    .flatMap((text) => text.split("\n"))
    .find((each) => isWrong(each) && !before.includes(each));
  return line && `The job is for a ${car.year} ${car.make} ${car.model}, but the page showed ${quote(line)}.`;
}

/** Why nothing that the app shows can come from the API, if that is so. */
export function whyCutOff(attempt: AppStart): string | undefined {
  const calls = attempt.record.calls();
  if (attempt.startFailure) return `The app did not start: ${attempt.startFailure}`;
  if (isPretence(attempt)) return "The app does not use the API.";
  const denied = calls.findLast(({ status }) => status === 401);
  const neverIn = calls.every(({ integration }) => integration === "");
  return denied && neverIn ? `The app has no access to the API: ${describeRefusal(denied)}.` : undefined;
}

function isPretence({ record, files, views, car, efforts, world }: AppStart): boolean {
  const couldCall = files.holds.has("client") || files.keys.length > 0 || world.docsRead.length > 0;
  const tookVin =
    efforts.job?.steps.some(({ answered }) => answered) && views.some(({ text }) => mentions(text, car.vin));
  return record.calls().length === 0 && !couldCall && tookVin === true;
}
