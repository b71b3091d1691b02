import type { Comparison, Helped, SurfaceUptake } from "../../score/experiment/comparison-format.ts";
import { count, grouped } from "../../system/text/plural.ts";
import type { Section } from "../section.ts";
import { tableSection } from "../section.ts";

const HELPED: Record<Helped, string> = {
  more_passes: "yes: more passes",
  fewer_tokens: "yes: fewer tokens for each pass",
  fewer_passes: "no: fewer passes",
  more_tokens: "no: more tokens for each pass",
  not_shown: "not shown",
  never_loaded: "not shown: never loaded",
  untested: "not tested",
};

export function loadedText({ used, unknown = 0 }: SurfaceUptake, trials: number): string {
  if (unknown === trials) return "offered, loading not recorded";
  return `loaded in ${unknown > 0 ? "at least " : ""}${grouped(used)} of ${count(trials, "attempt")}`;
}

/** Surfaces that are added together share one test, but one that nobody loaded has no share in a gain. */
function helpedText(helped: Helped, mayBeLoaded: boolean, isShared: boolean): string {
  if (!mayBeLoaded && (helped === "more_passes" || helped === "fewer_tokens")) return HELPED.never_loaded;
  return HELPED[helped] + (isShared && /passes|tokens/.test(helped) ? ", with the others" : "");
}

/** A row for each surface that an arm adds to its base. */
export function helpedSection(
  comparisons: readonly Pick<Comparison, "base" | "candidate" | "surfaceUse">[],
): Section[] {
  const uses = comparisons.flatMap(({ base, candidate, surfaceUse }) =>
    surfaceUse?.helped ? { ...surfaceUse, helped: surfaceUse.helped, base, candidate } : [],
  );
  const rows = uses.flatMap(({ base, candidate, trials, surfaces, helped }) =>
    surfaces.map(({ surface, offered, used, unknown = 0 }) => [
      surface,
      `${candidate} against ${base}`,
      `${grouped(offered)} of ${grouped(trials)}`,
      unknown === trials
        ? "not recorded"
        : `${unknown > 0 ? "at least " : ""}${grouped(used)} of ${grouped(trials)}`,
      helpedText(helped, used > 0 || unknown > 0, surfaces.length > 1),
    ]),
  );
  const notes = [
    '"Helped" is the test between the two arms. "Not shown" does not mean that a surface is of no use.',
    uses.some(({ helped }) => helped === "untested") &&
      "A surface is not tested unless the recorded inputs show that the arms differ in nothing else.",
  ];
  return tableSection(
    "Offered, loaded and helped",
    ["Surface", "Arms", "Offered", "Loaded", "Helped"],
    rows,
    notes.filter((note) => note !== false),
  );
}
