import type {
  Edit,
  FixChange,
  Obstacle,
  Side,
  TaskChange,
  Touch,
  Trouble,
} from "../../record/formats/change.ts";
import type { FindingEvidence } from "../../record/formats/finding.ts";
import type { ApiCall } from "../../score/history.ts";
import { FIRST_ROUNDS, roundsTest } from "../../score/statistics/rounds.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { type BeforeAfter, harmQuestion, taskChange } from "./before-after.ts";
import { lineAfter } from "./edits.ts";
import type { Question } from "./questions.ts";
import { readsAny, type SeenAttempt } from "./seen-attempt.ts";
import { type EarlierReading, idOf, touchOf } from "./touched-tasks.ts";

/** Tasks that read no changed page, which show whether a patch does harm where nobody looked for it. */
const MOST_CONTROLS = 2;
/** A remark is put on its line by a guess, so one this near an edit counts as being about it. */
const NEAR_LINES = 2;

/** Which tasks a patch is tried on. */
export interface RerunPlan {
  /** For each change, the tasks that read its pages. */
  readers: Map<FixChange, string[]>;
  touched: Map<string, Touch>;
  /** Those, and the controls. */
  tasks: string[];
}

export function planRerun(
  scenario: LoadedScenario,
  changes: readonly FixChange[],
  earlier: EarlierReading,
  ungraded: readonly string[],
): RerunPlan {
  const graded = scenario.tasks
    .map((task) => ({ task, id: idOf(task, scenario) }))
    .filter(({ id }) => !ungraded.includes(id));
  const touched = new Map<string, Touch>();
  const readersOf = (change: FixChange): string[] =>
    graded.flatMap(({ task, id }) => {
      const pages = pagesOf(change);
      const touch =
        touchOf(task, [scenario], pages, earlier.get(id)) ??
        (pages.includes(scenario.corpus.home.path) ? "every_task" : undefined);
      if (touch) touched.getOrInsert(id, touch);
      return touch ? id : [];
    });
  const readers = new Map(changes.map((change) => [change, readersOf(change)]));
  const controls = graded.map(({ id }) => id).filter((id) => !touched.has(id));
  return {
    readers,
    touched,
    tasks: touched.size === 0 ? [] : [...touched.keys(), ...controls.slice(0, MOST_CONTROLS)],
  };
}

function pagesOf({ findings }: FixChange): string[] {
  return findings.flatMap(({ page, alsoOn }) => (page === null ? alsoOn : [page, ...alsoOn]));
}

/** Runs the whole patch against the docs without it, and gives each change its verdict. */
export async function rerun(
  trials: BeforeAfter,
  { readers, touched, tasks }: RerunPlan,
): Promise<{ tasks: TaskChange[]; obstacles: Obstacle[] }> {
  const changes = [...readers.keys()];
  const edits = changes.flatMap((change) => change.edits);
  const harms = tasks.map((task) => harmQuestion(task, roundsTest(tasks.length)));
  const read = [...readers].filter(([, own]) => own.length > 0);
  const gains = new Map(
    read.map(([change, own]): [FixChange, Question] => {
      // A task that reads two changes cannot say which of them made it pass.
      const isSole = (task: string): boolean =>
        read.every(([other, theirs]) => other === change || !theirs.includes(task));
      const wentBadly = (attempt: SeenAttempt, side: Side): boolean =>
        ranInto(attempt, change, side === "after" ? edits : []) ||
        (attempt.status === "fail" && isSole(attempt.row.task));
      return [change, { tasks: own, suspect: "before", test: roundsTest(read.length), wentBadly }];
    }),
  );
  const least = tasks.flatMap((task) =>
    Array.from({ length: FIRST_ROUNDS }, (_, nth) => ({ task, side: "before" as const, nth })),
  );
  const obstacles = await trials.settle([...gains.values(), ...harms], least);
  const results = harms.map((harm) => taskChange(trials, harm, touched, changes.flatMap(pagesOf)));

  for (const change of changes) {
    const gain = gains.get(change);
    const harmed = results.find(
      ({ task, verdict }) =>
        verdict === "harm" &&
        (gain?.tasks.includes(task) ||
          trials.attempts(task, "after").some(({ read }) => readsAny(read, pagesOf(change)))),
    );
    const tally = (side: Side, isBad: (attempt: SeenAttempt) => boolean): Trouble => {
      const decided = (gain?.tasks ?? [])
        .flatMap((task) => trials.attempts(task, side))
        .filter(({ status }) => status !== "undetermined");
      return { troubled: decided.filter(isBad).length, of: decided.length };
    };
    const both = (isBad: Question["wentBadly"]): Record<Side, Trouble> => ({
      before: tally("before", (attempt) => isBad(attempt, "before")),
      after: tally("after", (attempt) => isBad(attempt, "after")),
    });
    if (gain) change.rerun = both(gain.wentBadly);
    if (harmed)
      Object.assign(change, { verdict: "not_helpful", leftOut: { code: "harm", task: harmed.task } });
    else if (gain && trials.standing(gain).isWorse) change.verdict = "proven";
    // What the audit shows to be wrong is worth mending even in a task that fails for another reason.
    else if (gain && !change.clearsAudit && isNoBetter(both(gain.wentBadly)))
      Object.assign(change, { verdict: "not_helpful", leftOut: { code: "no_better" } });
  }
  return { tasks: results, obstacles };
}

function isNoBetter({ before, after }: Record<Side, Trouble>): boolean {
  return after.troubled >= FIRST_ROUNDS && after.troubled * before.of >= before.troubled * after.of;
}

/**
 * Whether an attempt met the fault. A patched line can no longer be blamed, so the same wrong call or missing name counts
 * wherever the agent got it from. `made` are the edits in the docs that it was served.
 */
function ranInto(attempt: SeenAttempt, { findings, edits }: FixChange, made: readonly Edit[]): boolean {
  const isNear = (source: string | null, line: number | null): boolean =>
    edits.some((edit) => {
      const first = lineAfter(
        made.filter((each) => each !== edit),
        edit.source,
        edit.line,
      );
      const length = (made.length > 0 ? edit.added : edit.removed).length;
      return (
        edit.source === source &&
        (line === null || (line >= first - NEAR_LINES && line < first + length + NEAR_LINES))
      );
    });
  const isSame = (evidence: FindingEvidence): boolean =>
    attempt.calls.some((call) => repeats(call, evidence)) ||
    (evidence.by === "sdk" && attempt.missingNames.includes(evidence.name));
  return (
    (attempt.score?.found.some(
      ({ isMet, source, line, id }) =>
        isMet && (isNear(source, line) || findings.some((each) => each.id === id)),
    ) ??
      false) ||
    findings.some(
      ({ evidence, wrong }) =>
        evidence.some(isSame) || (wrong !== null && attempt.missingNames.includes(wrong)),
    )
  );
}

function repeats({ shape, status }: ApiCall, evidence: FindingEvidence): boolean {
  if (!shape || evidence.by !== "traffic") return false;
  if (`${shape.verb} ${shape.path}` !== evidence.call.route || status !== evidence.call.status) return false;
  if (evidence.code === "route") return true;
  const sent = [shape.query, shape.fields, shape.headers, shape.auth, shape.type].flat();
  return sent.includes(evidence.name) === (evidence.code === "name");
}
