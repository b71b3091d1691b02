import { SURFACES } from "../../record/formats/mode.ts";
import type { DocsProfile, SurfaceCount } from "../../record/formats/score.ts";
import type { SurfaceUse } from "./comparison-format.ts";
import type { Judged } from "./judge.ts";
import { docsOf } from "./measures.ts";
import type { Uptake } from "./report-format.ts";

type Surfaces = DocsProfile["surfaces"];

const surfacesOf = (attempts: readonly Judged[]): Surfaces[] =>
  attempts.flatMap((attempt) => docsOf(attempt)?.surfaces ?? []);
const names = (list: readonly SurfaceCount[], wanted: string): boolean =>
  list.some(({ surface }) => surface === wanted);

export function uptakeOf(scored: readonly Judged[]): Uptake | null {
  const trials = surfacesOf(scored);
  if (trials.length === 0) return null;
  const surfaces = SURFACES.map((surface) => ({
    surface,
    offered: trials.filter(({ offered }) => offered?.includes(surface)).length,
    used: trials.filter(({ used }) => names(used, surface)).length,
    triedWhileOff: trials.filter(({ triedWhileOff }) => names(triedWhileOff, surface)).length,
  }));
  return { trials: trials.length, surfaces };
}

/** A surface that was on and never used explains no difference, so each comparison says how often it was. */
export function surfaceUseOf(base: readonly Judged[], candidate: readonly Judged[]): SurfaceUse | null {
  const offeredIn = (attempts: readonly Judged[]): Set<string> =>
    new Set(surfacesOf(attempts).flatMap(({ offered }) => offered ?? []));
  const [all, inBase] = [offeredIn(candidate), offeredIn(base)];
  if (all.size === 0) return null;
  const added = surfacesOf(base).length > 0 && !all.isSubsetOf(inBase);
  const watched = SURFACES.filter((surface) => all.has(surface) && !(added && inBase.has(surface)));
  const trials = surfacesOf(candidate);
  const using = (any: readonly string[]): number =>
    trials.filter(({ used }) => any.some((surface) => names(used, surface))).length;
  return {
    trials: trials.length,
    used: using(watched),
    added,
    surfaces: watched.map((surface) => ({ surface, used: using([surface]) })),
  };
}
