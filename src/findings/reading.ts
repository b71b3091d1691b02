import type { PageState } from "../record/formats/blame.ts";
import type { Carrier } from "../record/formats/coverage.ts";
import { isSurface } from "../record/formats/mode.ts";
import type { LogFigures } from "../record/formats/score.ts";
import { type Fetch, isFullText, type Moment, pageKey } from "../score/history.ts";
import { countUpTo } from "../score/iterations/count-up-to.ts";
import type { Join } from "../score/iterations/join.ts";
import type { Step } from "../score/iterations/step.ts";

const LISTED_BEFORE = 3;
const LOOKED_BACK = 200;

/** Where a failure stands in the log and in the transcript. Infinity is after everything. */
export interface Point {
  moment: number;
  step: number;
}

export interface Standing {
  state: PageState;
  detail: string;
  /** The transcript shows that the model had all this page's facts, from here or elsewhere. */
  informed: boolean;
}

/** What the agent had of the docs at any point of its run. */
export interface Reading {
  standing(carrier: Carrier, point: Point): Standing;
  wasSent(path: string): boolean;
  /** The pages sent last before a place in the history, the latest first. */
  justBefore(moment: number): string[];
}

export function readingOf(
  history: readonly Moment[],
  { docs, incomplete }: LogFigures,
  steps: readonly Step[],
  join: Join,
): Reading {
  const offered = docs?.surfaces.offered ?? null;
  const fetches = history.filter((moment) => moment.kind === "fetch");
  const shown = fetches.filter(({ pages }) => pages.length > 0);
  const openApi = fetches.find(({ format, status }) => format === "openapi" && status === 200);
  const isOff = (format: string): boolean =>
    offered !== null && isSurface(format) && !offered.includes(format);
  const refused = fetches.filter(({ status, format }) => status === 404 && isOff(format));
  const firstShown = new Map<string, number>();
  for (const [index, step] of steps.entries()) {
    // The API's own answers repeat words of the docs, which is no sign that the docs were read.
    const traffic = join.traffic.get(step);
    if (traffic && traffic.fetches.length === 0) continue;
    for (const fact of step.facts) firstShown.getOrInsert(fact, index);
  }

  const records = new Map<string, { sent: Fetch[]; deadEnd?: Fetch; excerpt?: Fetch; readers: number[] }>();
  const recordOf = (key: string): NonNullable<ReturnType<typeof records.get>> =>
    records.getOrInsertComputed(key, () => {
      const sent = shown.filter(({ pages }) => pages === "all" || pages.includes(key));
      const paths = new Set(sent.map(({ path }) => path));
      const naming = steps.flatMap((step, index) =>
        step.reachesOut && step.names.some((name) => paths.has(name)) ? index : [],
      );
      const timed = sent.flatMap((fetch) => join.stepOf.get(fetch) ?? []);
      return {
        sent,
        deadEnd:
          refused.find(({ path }) => pageKey(path) === key) ?? refused.find(({ path }) => isFullText(path)),
        excerpt: fetches.find(({ quoted }) => quoted.includes(key)),
        readers: [...new Set(timed.length > 0 ? timed : naming)],
      };
    });

  function standing({ path, facts }: Carrier, point: Point): Standing {
    const { sent, deadEnd, excerpt, readers } = recordOf(pageKey(path));
    const before = (fetch: Fetch | undefined): fetch is Fetch =>
      fetch !== undefined && fetch.index < point.moment;
    const held = facts.filter(({ surfaces }) => surfaces?.length !== 0);
    const unseen = held.filter(({ text }) => !((firstShown.get(text) ?? Number.NaN) < point.step));
    const informed = held.length > 0 && unseen.length === 0;
    const as = (state: PageState, detail: string): Standing => ({ state, detail, informed });

    if (before(sent[0])) {
      const views = readers.flatMap((index) => (index < point.step ? (steps[index]?.shown ?? []) : []));
      if (informed) return as("read", "The transcript shows its facts reaching the model.");
      if (views.length === 0 || views.includes("unknown"))
        return as("read", "It was sent whole. No transcript shows what the model saw of it.");
      if (unseen[0])
        return as("cut_short", `It was sent whole, but "${unseen[0].text}" never reached the model.`);
      if (views.every((view) => view === "saved"))
        return as("read", "It was saved to a file. Nothing shows what the model saw of it.");
      if (!views.includes("whole"))
        return as("cut_short", "It was sent whole, but the model was shown only part of it.");
      return { state: "read", detail: "The transcript shows it reaching the model.", informed: true };
    }
    if (before(excerpt))
      return as(informed ? "read" : "cut_short", "The agent saw only an excerpt, in a search result.");
    const instead = before(openApi) ? ` It had read ${openApi.path}.` : "";
    if (before(deadEnd)) {
      const later = sent[0] ? " It fetched the page after the failure." : "";
      return as(
        "dead_end",
        `The agent asked for ${deadEnd.path} as ${deadEnd.format}, which was off.${later}${instead}`,
      );
    }
    if (sent[0]) return as("fetched_after", `The agent first fetched it after the failure.${instead}`);
    return as(
      "never_fetched",
      `The log holds no fetch of it${incomplete ? ", but the log is incomplete" : ""}.${instead}`,
    );
  }

  function justBefore(moment: number): string[] {
    const end = countUpTo(shown, ({ index }) => index < moment);
    const latest = shown.slice(Math.max(0, end - LOOKED_BACK), end).reverse();
    return [...new Set(latest.map(({ path }) => path))].slice(0, LISTED_BEFORE);
  }

  const sentKeys = new Set(shown.flatMap(({ pages }) => pages));
  const wasSent = (path: string): boolean => sentKeys.has("all") || sentKeys.has(pageKey(path));

  return { standing, wasSent, justBefore };
}
