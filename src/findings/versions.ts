import type { DocsText } from "../record/formats/docs-text.ts";
import type { DocsPlace } from "../record/formats/finding.ts";
import type { VersionResults } from "../record/formats/trial-evidence.ts";
import type { AlignedTrial } from "../score/aligned-trial.ts";
import type { BlamedFailure, PageVersion, TrialFinding } from "../score/blamed.ts";
import { THE_END } from "../score/reading.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { chanceOf } from "../score/statistics/chance.ts";
import { isSignificant } from "../score/statistics/level.ts";
import type { Tally } from "../score/statistics/tally.ts";
import { costOf } from "./declared.ts";
import { linesOf, placeAt, servedPlace } from "./place.ts";

/** A version must fail this much more often than the others before that is laid on it, unless a test says so. */
const CLEAR_GAP = 0.5;

interface Results extends VersionResults {
  /** The version's text, if a trial was sent it and kept it. */
  texts: DocsText[];
}

/** How one outcome went with a trial's version of a page, and with another that did clearly better. */
interface VersionContrast {
  own: Results;
  better: Results;
  significant: boolean;
}

type VersionContrasts = (trial: TrialScore, outcome: number, path: string) => VersionContrast | undefined;

export function versionsServed(
  { records, reading, coverage }: AlignedTrial,
  read: readonly DocsText[],
): Map<string, PageVersion> {
  const carriers = Map.groupBy(coverage?.outcomes.flatMap(({ pages }) => pages) ?? [], ({ path }) => path);
  return new Map(
    Array.from(records.values(), ({ path, source, digest, unlinkedFrom }) => {
      const facts = carriers.get(path)?.flatMap((carrier) => carrier.facts) ?? [];
      const distinct = [...new Map(facts.map((fact) => [fact.text, fact])).values()];
      const version: PageVersion = {
        ...{ source, version: [digest, ...unlinkedFrom].join(), sent: reading.wasSent(path) },
        lacks: facts.flatMap((fact) => (fact.surfaces?.length === 0 ? { code: "lacks_fact", fact } : [])),
        lost: reading.lost({ path, source, facts: distinct }, THE_END),
        texts: read.filter(({ pages }) => pages.includes(path)),
      };
      return [path, version];
    }),
  );
}

/** For one of some trials, the pages whose other version did better on an outcome that it failed. */
export function versionFindings(trials: readonly TrialScore[]): (trial: TrialScore) => TrialFinding[] {
  const contrastOf = contrastsAmong(trials);
  return (trial) =>
    trial.blamed.flatMap((failure) => {
      const { outcome, excused, pages: carriers } = failure;
      if (outcome === null || excused) return [];
      const worse = [...trial.pages].flatMap(([path, page]) => {
        const carrier = carriers.find((each) => each.path === path);
        const contrast = (page.sent || carrier?.suspect) && contrastOf(trial, outcome, path);
        return contrast ? { path, page, contrast, carries: carrier !== undefined } : [];
      });
      // A page that the scenario does not tie to the outcome may be an unrelated edit.
      const likeliest = worse.some(({ carries }) => carries) ? worse.filter(({ carries }) => carries) : worse;
      return likeliest.map((each) =>
        findingOf({ ...each, outcome, failure, trial, isAlone: worse.length === 1 }),
      );
    });
}

/** It stands on the first line that the better version lacks, unless other evidence already names one of them. */
function findingOf(worse: {
  path: string;
  page: PageVersion;
  contrast: VersionContrast;
  outcome: number;
  failure: BlamedFailure;
  trial: TrialScore;
  isAlone: boolean;
}): TrialFinding {
  const { path, page, contrast, outcome, failure, trial, isAlone } = worse;
  const onlyIn = (texts: readonly DocsText[], others: readonly DocsText[]): DocsPlace[] => {
    const known = new Set(others.flatMap(linesOf).map((line) => line.trim()));
    return texts.flatMap((text) =>
      others.length > 0
        ? linesOf(text).flatMap((line, at) =>
            line.trim() === "" || known.has(line.trim()) ? [] : placeAt(text, at + 1),
          )
        : [],
    );
  };
  const [{ texts: _, ...own }, { texts, ...better }] = [contrast.own, contrast.better];
  const [gone, added] = [onlyIn(page.texts, texts), onlyIn(texts, page.texts)];
  const line = gone.find(({ id }) => trial.found.some((other) => other.id === id)) ?? gone[0];
  return {
    ...(line ?? servedPlace(path, page.source, "version")),
    kind: line ? "wrong" : added.length > 0 ? "missing" : "unclear",
    // Where several pages changed together, the trials cannot tell which of them made the difference.
    status: contrast.significant && isAlone ? "confirmed" : "lead",
    wrong: null,
    instead: (gone.length <= 1 && added[0]?.quote) || null,
    evidence: [{ by: "rerun", code: "other_version", outcome, own, better }],
    ...costOf(failure),
  };
}

/** Only trials of one task, mode and agent are set against each other, as any of those may be what made the difference. */
function contrastsAmong(trials: readonly TrialScore[]): VersionContrasts {
  const settingOf = ({ row, builtBy }: TrialScore): string =>
    `${row.scenario} ${row.task} ${row.mode} ${builtBy}`;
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
): Map<string, Results> {
  const results = new Map<string, Results>();
  for (const { row, pages, blamed } of trials) {
    const { version, texts = [] } = pages.get(path) ?? {};
    const status = row.completion?.outcomes.find(({ id }) => id === outcome)?.status ?? "undetermined";
    const isExcused = blamed.some((failure) => failure.outcome === outcome && failure.excused !== null);
    if (version === undefined || isExcused) continue;
    const tally = results.getOrInsertComputed(version, () => ({
      arms: [],
      texts,
      failed: 0,
      undetermined: 0,
      of: 0,
    }));
    if (!tally.arms.includes(row.arm ?? row.trial)) tally.arms.push(row.arm ?? row.trial);
    if (tally.texts.length === 0) tally.texts = texts;
    tally.failed += Number(status === "fail");
    tally.undetermined += Number(status === "undetermined");
    tally.of++;
  }
  return results;
}

/** A version did better only if it did so however the undetermined outcomes fall. */
function contrastsOf(byVersion: ReadonlyMap<string, Results>): Map<string, VersionContrast> {
  const fewest = ({ failed, of }: Results): number => failed / of;
  const most = ({ failed, undetermined, of }: Results): number => (failed + undetermined) / of;
  const tally = ({ failed, undetermined, of }: Results): Tally => ({
    passes: of - failed - undetermined,
    scored: of,
    undetermined,
  });
  const [best] = [...byVersion.values()].sort((a, b) => most(a) - most(b) || b.of - a.of);
  const contrasts = new Map<string, VersionContrast>();
  for (const [version, own] of byVersion) {
    if (!best || fewest(own) <= most(best)) continue;
    const significant = isSignificant(chanceOf([{ base: tally(own), candidate: tally(best) }]).pValue.high);
    if (significant || fewest(own) - most(best) >= CLEAR_GAP)
      contrasts.set(version, { own, better: best, significant });
  }
  return contrasts;
}
