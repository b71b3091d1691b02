import { brief, ifRoom, needed, type Sentence } from "../../../show/experiment/answers/word-limit.ts";
import type { Addendum } from "../../../show/experiment/json.ts";
import { masked } from "../../../show/masked.ts";
import { NOT_AVAILABLE } from "../../../show/score-cells.ts";
import type { Section } from "../../../show/section.ts";
import { listSection } from "../../../show/section.ts";
import type { Cell } from "../../../show/table.ts";
import { duration } from "../../../system/text/duration.ts";
import { nameList } from "../../../system/text/name-list.ts";
import { count } from "../../../system/text/plural.ts";
import type { DiscoveryAttempt, DiscoveryRecord, DiscoveryReport, TargetResult } from "../format.ts";
import { choiceLines, FIT_NAMES, OUTCOME_NAMES, REGISTRY_NAMES, recordItems } from "./record.ts";

const HEAD = ["Attempt", "Target", "Choice", "Registry", "Searches", "Opened", "Time", "App", "Choice's fit"];

/** What discovery adds to a report on the terminal or on a page. */
export function discoveryAddendum(discovery: DiscoveryReport[]): Addendum {
  return { sections: discoverySections(discovery), sentences: discovery.map(({ sentence }) => sentence) };
}

/** For the terminal and the page alike: a row for each attempt, then what each one did. */
function discoverySections(reports: readonly DiscoveryReport[]): Section[] {
  return masked(reports).flatMap((report) => {
    const { path, target, hermetic, attempts, voidReasons } = report;
    const name = `Package discovery${target ? ` of ${target}` : ""}${reports.length > 1 ? ` in ${path}` : ""}`;
    const shown = <Item>(row: Item[]): Item[] => (target ? row : row.toSpliced(1, 1));
    const unreviewed = attempts.find(({ fit, log, record }) => !fit && log && record)?.log;
    const notes = [
      "The choice is what the app imports. Whether the target came up is from pdesk's ledger of searches.",
      "This is apart from assigned use, and a sample of this kind gives no selection rate.",
      hermetic && "Hermetic: a stand-in answered the searches, so this says nothing of the real web.",
      unreviewed && `The fit is someone else's view. To give one: \`pdesk review ${unreviewed}\`.`,
    ];
    return [
      {
        title: hermetic ? `${name} (hermetic)` : name,
        ...(attempts.length > 0 && { table: { head: shown(HEAD), rows: attempts.map(rowOf).map(shown) } }),
        notes: notes.filter((note) => typeof note === "string"),
      },
      ...attempts.map((attempt) => ({ title: `Attempt #${attempt.attempt}`, items: itemsOf(attempt) })),
      ...listSection(
        "Voids in discovery",
        voidReasons.map(({ text, attempts: some }) => [`${count(some.length, "time")}: ${text}`]),
      ),
    ];
  });
}

function rowOf({ attempt, record, app, timedOut, fit }: DiscoveryAttempt): Cell[] {
  const registry = record?.packages?.flatMap((each) =>
    each.use === "imported" ? REGISTRY_NAMES[each.registry] : [],
  );
  const found: Cell[] = record
    ? [
        record.target ? OUTCOME_NAMES[record.target.outcome] : NOT_AVAILABLE,
        choiceLines(record),
        registry?.length ? registry : NOT_AVAILABLE,
        String(record.searches.length),
        String(record.sources.filter(({ opened }) => opened).length),
        duration(record.time.agentMs),
      ]
    : HEAD.slice(1, -2).map(() => NOT_AVAILABLE);
  return [
    `#${attempt}`,
    ...found,
    timedOut ? `${app} (out of time)` : app,
    fit?.choice ? FIT_NAMES[fit.choice] : NOT_AVAILABLE,
  ];
}

function itemsOf({ record, fit, flags, contamination }: DiscoveryAttempt): string[][] {
  const view = fit && [
    `Fit, in the view of ${fit.by ?? "an unnamed reviewer"}`,
    ...(fit.choice ? [`The choice: ${FIT_NAMES[fit.choice]}`] : []),
    ...(fit.target ? [`The target: ${FIT_NAMES[fit.target]}`] : []),
    ...fit.note.split("\n").filter((line) => line.trim() !== ""),
  ];
  return [
    ...(record
      ? recordItems(record)
      : [["Its record is missing, or is not as it was sealed. `pdesk verify` says how."]]),
    ...(view ? [view] : []),
    ...(flags.length > 0 ? [["Flags", ...flags]] : []),
    ...(contamination.length > 0 ? [["Contamination", ...contamination]] : []),
  ];
}

const FATES: Record<TargetResult["outcome"], string> = {
  chosen: "was chosen",
  passed_over: "came up and was passed over",
  never_came_up: "never came up (a negative result)",
  undetermined: "has no result",
};

/**
 * A run's result in one sentence. It names attempts and never counts them, so that no reader can quote it as a
 * share.
 */
export function discoverySentence({
  target,
  hermetic,
  attempts,
  voids,
}: Omit<DiscoveryReport, "sentence">): string {
  const opening = hermetic ? "Discovery, hermetic" : "Discovery";
  if (attempts.length === 0)
    return `${opening}: nothing was scored${voids > 0 ? `, with ${count(voids, "void")}` : ""}.`;
  const where = (some: readonly DiscoveryAttempt[]): string =>
    `${some.length > 1 ? "attempts" : "attempt"} ${nameList(
      some.map(({ attempt }) => `#${attempt}`),
      20,
    )}`;
  const said = ({ record }: DiscoveryAttempt): string =>
    target ? FATES[record?.target?.outcome ?? "undetermined"] : pickOf(record);
  const clauses = Array.from(Map.groupBy(attempts, said), ([what, some]) => `${what} in ${where(some)}`);
  const tainted = attempts.filter(({ contamination }) => contamination.length > 0);
  if (tainted.length > 0) clauses.push(`there is contamination in ${where(tainted)}`);
  if (voids > 0) clauses.push(`${count(voids, "more attempt was", "more attempts were")} void`);
  return `${opening}: ${target ?? "the agent"} ${clauses.join("; ")}. No selection rate is claimed.`;
}

const APPS: Record<DiscoveryAttempt["app"], string> = {
  pass: "passed",
  fail: "failed",
  undetermined: "is undecided",
};
const MOST_TOLD = 3;

/** The answer to "Can agents do it?". Like the sentence, it names attempts and gives no share. */
export function discoveryAnswer(reports: readonly DiscoveryReport[]): Sentence[] {
  const attempts = reports.flatMap(({ target, attempts: own }) =>
    own.map(({ attempt, record, app, contamination }) => {
      const fate = FATES[record?.target?.outcome ?? "undetermined"].replace(/ \(.*/, "");
      const pick = target ? `${brief(target)} ${fate}` : `the agent ${brief(pickOf(record), 6)}`;
      const doubt = contamination.length > 0 ? ", but it may have seen the answer" : "";
      return `In attempt ${attempt}, ${pick}, and the app ${APPS[app]}${doubt}.`;
    }),
  );
  const upTo = (most: number): string =>
    [...attempts.slice(0, most), ...(attempts.length > most ? ["The full report has the others."] : [])].join(
      " ",
    );
  return [
    needed("This run asked which package an agent picks, and gives no rate."),
    attempts.length > 0 ? needed(upTo(MOST_TOLD), upTo(1)) : needed("No attempt gave a result."),
    needed(
      reports.some(({ hermetic }) => hermetic) &&
        "The searches were simulated, so it says nothing of the real web.",
    ),
    ifRoom(8, reports.some(({ voids }) => voids > 0) && "Attempts that hit an outside fault do not count."),
  ];
}

function pickOf(record: DiscoveryRecord | null): string {
  if (!record?.packages) return record ? "left no app" : "has no record";
  const names = record.packages.flatMap(({ name, use }) => (use === "imported" ? name : []));
  return `chose ${names.toSorted().join(" + ") || "no package"}`;
}
