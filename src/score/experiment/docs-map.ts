import { pageKey } from "../history.ts";
import type { Judged } from "./judge.ts";
import type { Side } from "./matchup.ts";
import { scoredOf } from "./tallies.ts";

export interface ListedPage {
  path: string;
  source: string | null;
}

/** How often something was asked for in one arm, and in how many of its trials. */
export interface Use {
  times: number;
  trials: number;
}

export interface MapRow extends ListedPage {
  /** Of a dead end: what it was asked for as. A page may be there as HTML and not as Markdown. */
  format?: string | null;
  /** One for each of the map's arms. Null where the arm's list of pages lacks it. */
  uses: (Use | null)[];
}

/** Which pages of the docs each arm was sent. Voids are left out. */
export interface DocsMap {
  /** `fullText` are the trials that fetched the file that holds every page. */
  arms: { name: string; trials: number; fullText: number }[];
  /** The most read first. */
  read: MapRow[];
  /** Requests that were answered with no listed page. */
  others: MapRow[];
  deadEnds: MapRow[];
  /** The listed pages that no trial was sent by themselves. Null where no trial records its list. */
  unread: (ListedPage & { quoted: boolean })[] | null;
  /** Trials that do not record their list of pages, and those whose log is lost, has gaps or is too long to follow. */
  unlisted: number;
  unsure: number;
}

/** `listOf` is asked once for each version of the docs in an arm. Null where no trial has a log of its docs. */
export function docsMapOf(
  sides: readonly Side[],
  listOf: (attempt: Judged) => readonly ListedPage[] | undefined,
): DocsMap | null {
  const arms = sides
    .map(({ name, attempts }) => ({
      name,
      trials: scoredOf(attempts).filter(({ hasDocs, score }) => hasDocs && score?.read),
    }))
    .filter(({ trials }) => trials.length > 0);
  if (arms.length === 0) return null;

  let unlisted = 0;
  const lists = arms.map(({ trials }) => {
    const versions = Map.groupBy(trials, ({ score }) => score?.read?.docsDigest ?? null);
    const pages = new Map<string, ListedPage>();
    let isWhole = true;
    for (const [digest, same] of versions) {
      const list = digest !== null && same[0] ? listOf(same[0]) : undefined;
      for (const page of list ?? []) pages.set(pageKey(page.path), page);
      if (!list) [isWhole, unlisted] = [false, unlisted + same.length];
    }
    return { pages, isWhole };
  });
  const listed = new Map(lists.flatMap(({ pages }) => [...pages]));

  const tally = (
    countsOf: (attempt: Judged) => Iterable<[string, number]> | undefined,
  ): Map<string, Use[]> => {
    const uses = new Map<string, Use[]>();
    for (const [at, { trials }] of arms.entries())
      for (const [name, times] of trials.flatMap((trial) => [...(countsOf(trial) ?? [])])) {
        const use = uses.getOrInsertComputed(name, () => arms.map(() => ({ times: 0, trials: 0 })))[at];
        if (use) Object.assign(use, { times: use.times + times, trials: use.trials + 1 });
      }
    return uses;
  };
  const sent = tally(({ score }) => score?.read?.pages);
  const read = Array.from(sent, ([key, uses]): MapRow => {
    const isAbsent = (at: number): boolean =>
      listed.has(key) && lists[at]?.isWhole === true && !lists[at].pages.has(key);
    return {
      ...(listed.get(key) ?? { path: key || "/", source: null }),
      uses: uses.map((use, at) => (use.times === 0 && isAbsent(at) ? null : use)),
    };
  });
  const deadEnds = tally(({ score }) =>
    score?.row.docs?.deadEndPaths.map(({ path, format, count }) => [JSON.stringify({ path, format }), count]),
  );
  const all = arms.flatMap(({ trials }) => trials);
  const quoted = new Set(all.flatMap(({ score }) => [...(score?.read?.quoted ?? [])]));
  const isUnsure = ({ row, hasDocs, score }: Judged): boolean =>
    score ? hasDocs && (score.row.incomplete || !score.read) : row.log !== undefined;
  return {
    arms: arms.map(({ name, trials }) => ({
      name,
      trials: trials.length,
      fullText: trials.filter(({ score }) => score?.read?.fullText).length,
    })),
    read: ranked(read),
    others: ranked(
      Array.from(
        tally(({ score }) => score?.read?.others),
        ([path, uses]) => ({ path, source: null, uses }),
      ),
    ),
    deadEnds: ranked(
      Array.from(deadEnds, ([key, uses]) => ({
        ...(JSON.parse(key) as Pick<MapRow, "path" | "format">),
        source: null,
        uses,
      })),
    ),
    unread:
      unlisted === all.length
        ? null
        : [...listed].flatMap(([key, page]) => (sent.has(key) ? [] : { ...page, quoted: quoted.has(key) })),
    unlisted,
    unsure: sides.flatMap(({ attempts }) => scoredOf(attempts)).filter(isUnsure).length,
  };
}

function ranked(rows: readonly MapRow[]): MapRow[] {
  const total = ({ uses }: MapRow, key: keyof Use): number =>
    uses.reduce((sum, use) => sum + (use?.[key] ?? 0), 0);
  return rows
    .map((row) => ({ row, trials: total(row, "trials"), times: total(row, "times") }))
    .sort((a, b) => b.trials - a.trials || b.times - a.times || (a.row.path < b.row.path ? -1 : 1))
    .map(({ row }) => row);
}
