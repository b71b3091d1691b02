import type { AlignedTrial } from "../score/aligned-trial.ts";
import type { PageVersion } from "../score/blamed.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { chanceOf } from "../score/statistics/chance.ts";
import { isSignificant } from "../score/statistics/level.ts";
import type { Tally } from "../score/statistics/tally.ts";

/** A version must fail this much more often than the others before that is laid on it, unless a test says so. */
const CLEAR_GAP = 0.5;

export interface VersionResults {
  arms: Set<string>;
  failed: number;
  undetermined: number;
  of: number;
}

/** How one outcome went with a trial's version of a page, and with the version that did best among the others. */
export interface VersionContrast {
  own: VersionResults;
  /** Only where it did clearly better. */
  better?: VersionResults;
  significant: boolean;
}

export type VersionContrasts = (
  trial: TrialScore,
  outcome: number,
  path: string,
) => VersionContrast | undefined;

export function versionsServed({ records, reading, coverage }: AlignedTrial): Map<string, PageVersion> {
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

/** Only trials of one task and mode are set against each other, as a surface may be what made the difference. */
export function contrastsAmong(trials: readonly TrialScore[]): VersionContrasts {
  const settingOf = ({ row }: TrialScore): string => `${row.scenario} ${row.task} ${row.mode}`;
  const settings = Map.groupBy(trials, settingOf);
  const known = new Map<string, Map<string, VersionContrast>>();
  return (trial, outcome, path) => {
    const setting = settingOf(trial);
    const byVersion = known.getOrInsertComputed(`${setting} ${outcome} ${path}`, () =>
      contrastsOf(resultsByVersion(settings.get(setting) ?? [], outcome, path)),
    );
    return byVersion.get(trial.pages.get(path)?.version ?? "");
  };
}

function resultsByVersion(
  trials: readonly TrialScore[],
  outcome: number,
  path: string,
): Map<string, VersionResults> {
  const results = new Map<string, VersionResults>();
  for (const { row, pages, blamed } of trials) {
    const version = pages.get(path)?.version;
    const status = row.completion?.outcomes.find(({ id }) => id === outcome)?.status ?? "undetermined";
    const isExcused = blamed.some((failure) => failure.outcome === outcome && failure.excused !== null);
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
function contrastsOf(byVersion: ReadonlyMap<string, VersionResults>): Map<string, VersionContrast> {
  const fewest = ({ failed, of }: VersionResults): number => failed / of;
  const most = ({ failed, undetermined, of }: VersionResults): number => (failed + undetermined) / of;
  const tally = ({ failed, undetermined, of }: VersionResults): Tally => ({
    passes: of - failed - undetermined,
    scored: of,
    undetermined,
  });
  const [best] = [...byVersion.values()].sort((a, b) => most(a) - most(b) || b.of - a.of);
  return new Map(
    Array.from(byVersion, ([version, own]): [string, VersionContrast] => {
      if (!best || fewest(own) <= most(best)) return [version, { own, significant: false }];
      const significant = isSignificant(chanceOf([{ base: tally(own), candidate: tally(best) }]).pValue.high);
      const better = significant || fewest(own) - most(best) >= CLEAR_GAP ? best : undefined;
      return [version, { own, better, significant }];
    }),
  );
}
