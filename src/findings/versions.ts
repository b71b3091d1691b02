import type { PageRecord } from "../record/formats/coverage.ts";
import type { ScoreRow } from "../record/formats/score.ts";
import type { Run } from "../score/run.ts";
import { chanceOf } from "../score/statistics/chance.ts";
import { isSignificant } from "../score/statistics/level.ts";
import type { Tally } from "../score/statistics/tally.ts";

/** A version must fail this much more often than the others before that is laid on it, unless a test says so. */
const CLEAR_GAP = 0.5;

export interface PageVersion extends Pick<PageRecord, "source" | "requests"> {
  /** Equal where the text is, and the same starting points lead to it. */
  version: string;
  sent: boolean;
  /** The ids of those that it carries. */
  outcomes: number[];
}

interface Trial {
  row: ScoreRow;
  pages: ReadonlyMap<string, PageVersion>;
}

export interface Results {
  arms: Set<string>;
  failed: number;
  undetermined: number;
  of: number;
}

/** How one outcome went with a trial's version of a page, and with the version that did best among the others. */
export interface Contrast {
  own: Results;
  /** Only where it did clearly better. */
  better?: Results;
  significant: boolean;
}

export type Contrasts = (trial: Trial, outcome: number, path: string) => Contrast | undefined;

export function versionsServed({ records, reading, coverage }: Run): Map<string, PageVersion> {
  const carried = Map.groupBy(
    coverage?.outcomes.flatMap(({ id, pages }) => pages.map(({ path }) => ({ id, path }))) ?? [],
    ({ path }) => path,
  );
  return new Map(
    Array.from(records.values(), ({ path, source, requests, digest, unlinkedFrom }) => [
      path,
      {
        ...{ source, requests, version: [digest, ...unlinkedFrom].join(), sent: reading.wasSent(path) },
        outcomes: carried.get(path)?.map(({ id }) => id) ?? [],
      },
    ]),
  );
}

/** Only trials of one scenario and mode are set against each other, as a surface may be what made the difference. */
export function contrastsAmong(trials: readonly Trial[]): Contrasts {
  const settingOf = ({ row }: Trial): string => `${row.scenario} ${row.mode}`;
  const settings = Map.groupBy(trials, settingOf);
  const known = new Map<string, Map<string, Contrast>>();
  return (trial, outcome, path) => {
    const setting = settingOf(trial);
    const byVersion = known.getOrInsertComputed(`${setting} ${outcome} ${path}`, () =>
      contrastsOf(resultsByVersion(settings.get(setting) ?? [], outcome, path)),
    );
    return byVersion.get(trial.pages.get(path)?.version ?? "");
  };
}

function resultsByVersion(trials: readonly Trial[], outcome: number, path: string): Map<string, Results> {
  const results = new Map<string, Results>();
  for (const { row, pages } of trials) {
    const version = pages.get(path)?.version;
    const status = row.completion?.outcomes.find(({ id }) => id === outcome)?.status ?? "undetermined";
    const isExcused = row.blame?.some((finding) => finding.outcome === outcome && finding.excused !== null);
    if (version === undefined || isExcused) continue;
    const tally = results.getOrInsertComputed(version, () => ({
      arms: new Set(),
      failed: 0,
      undetermined: 0,
      of: 0,
    }));
    tally.arms.add(row.arm ?? row.trial);
    tally.failed += Number(status === "fail");
    tally.undetermined += Number(status === "undetermined");
    tally.of++;
  }
  return results;
}

/** A version did better only if it did so however the undetermined outcomes fall. */
function contrastsOf(byVersion: ReadonlyMap<string, Results>): Map<string, Contrast> {
  const fewest = ({ failed, of }: Results): number => failed / of;
  const most = ({ failed, undetermined, of }: Results): number => (failed + undetermined) / of;
  const tally = ({ failed, undetermined, of }: Results): Tally => ({
    passes: of - failed - undetermined,
    scored: of,
    undetermined,
  });
  const [best] = [...byVersion.values()].sort((a, b) => most(a) - most(b) || b.of - a.of);
  return new Map(
    Array.from(byVersion, ([version, own]): [string, Contrast] => {
      if (!best || fewest(own) <= most(best)) return [version, { own, significant: false }];
      const significant = isSignificant(chanceOf([{ base: tally(own), candidate: tally(best) }]).pValue.high);
      const better = significant || fewest(own) - most(best) >= CLEAR_GAP ? best : undefined;
      return [version, { own, better, significant }];
    }),
  );
}
