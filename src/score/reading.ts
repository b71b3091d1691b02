import type { PageState } from "../record/formats/blame.ts";
import type { Carrier } from "../record/formats/coverage.ts";
import { isSurface } from "../record/formats/mode.ts";
import type { LogFigures } from "../record/formats/score.ts";
import type { FetchEvidence, Loss, LostFact } from "../record/formats/trial-evidence.ts";
import { type Fetch, type HistoryEvent, isFullText, pageKey } from "./history.ts";
import { countUpTo } from "./iterations/count-up-to.ts";
import type { LogJoin } from "./iterations/join.ts";
import type { AgentStep } from "./iterations/step.ts";

const LISTED_BEFORE = 3;
const LOOKED_BACK = 200;
/** Where a page was read in several ways, the first of these is named, as a filter is only the agent's own doing. */
const LOSSES: readonly Loss[] = ["summary", "cut", "filter"];

/** Where a failure stands in the log and in the transcript. Infinity is after everything. */
export interface FailurePoint {
  moment: number;
  step: number;
}

export const THE_END: FailurePoint = { moment: Number.POSITIVE_INFINITY, step: Number.POSITIVE_INFINITY };

export interface PageStanding {
  state: PageState;
  evidence: FetchEvidence;
  /** The transcript shows that the model had all this page's facts, from here or elsewhere. */
  informed: boolean;
  lost: LostFact[];
}

/** What the agent had of the docs at any point of its run. */
export interface DocsReading {
  standing(carrier: Carrier, point: FailurePoint): PageStanding;
  /** That part of its standing alone, which seldom needs a search of the transcript. */
  lost(carrier: Carrier, point: FailurePoint): LostFact[];
  wasSent(path: string): boolean;
  /** The pages sent last before a place in the history, the latest first. */
  justBefore(moment: number): string[];
}

/** The requests that concern one page. */
interface PageFetches {
  sent: Fetch[];
  deadEnd?: Fetch;
  excerpt?: Fetch;
  /** The places of the steps that fetched it. */
  readers: number[];
}

export function readingOf(
  history: readonly HistoryEvent[],
  { docs, incomplete }: LogFigures,
  steps: readonly AgentStep[],
  join: LogJoin,
): DocsReading {
  const offered = docs?.surfaces.offered ?? null;
  const fetches = history.filter((moment) => moment.kind === "fetch");
  const shown = fetches.filter(({ pages }) => pages.length > 0);
  const spec = fetches.find(({ format, status }) => format === "openapi" && status === 200);
  const isOff = (format: string): boolean =>
    offered !== null && isSurface(format) && !offered.includes(format);
  const refused = fetches.filter(({ status, format }) => status === 404 && isOff(format));
  const firstShown = firstShowings(steps, join);

  const records = new Map<string, PageFetches>();
  const recordOf = (key: string): PageFetches =>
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

  const viewsOf = (readers: readonly number[], point: FailurePoint): AgentStep["shown"][] =>
    readers.flatMap((index) => (index < point.step ? (steps[index]?.shown ?? []) : []));

  function lost({ path, facts }: Omit<Carrier, "source">, point: FailurePoint): LostFact[] {
    const { sent, readers } = recordOf(pageKey(path));
    const to = lossOf(viewsOf(readers, point));
    if (!to) return [];
    // A fact that was not in the form that was sent is no loss of a summary's.
    const formats = new Set(sent.filter(({ index }) => index < point.moment).map(({ format }) => format));
    return facts
      .filter(
        ({ text, surfaces }) =>
          surfaces?.some((each) => formats.has(each)) && !(firstShown(text) < point.step),
      )
      .map(({ text }) => ({ fact: text, to }));
  }

  function standing({ path, facts }: Carrier, point: FailurePoint): PageStanding {
    const { sent, deadEnd, excerpt, readers } = recordOf(pageKey(path));
    const before = (fetch: Fetch | undefined): fetch is Fetch =>
      fetch !== undefined && fetch.index < point.moment;
    const held = facts.filter(({ surfaces }) => surfaces?.length !== 0);
    const unseen = held.filter(({ text }) => !(firstShown(text) < point.step));
    const informed = held.length > 0 && unseen.length === 0;
    const as = (state: PageState, evidence: FetchEvidence): PageStanding => ({
      state,
      evidence,
      informed,
      lost: [],
    });

    if (before(sent[0])) {
      if (informed) return as("read", { code: "facts_seen" });
      const views = viewsOf(readers, point);
      return { ...standingOfSent(views, unseen[0]?.text), lost: lost({ path, facts }, point) };
    }
    if (before(excerpt)) return as(informed ? "read" : "cut_short", { code: "excerpt" });
    const openApi = before(spec) ? spec.path : undefined;
    if (before(deadEnd)) {
      const { path, format } = deadEnd;
      return as("dead_end", { code: "dead_end", path, format, fetchedLater: sent.length > 0, openApi });
    }
    if (sent[0]) return as("fetched_after", { code: "fetched_after", openApi });
    return as("never_fetched", { code: "never_fetched", logIncomplete: incomplete, openApi });
  }

  function justBefore(moment: number): string[] {
    const end = countUpTo(shown, ({ index }) => index < moment);
    const latest = shown.slice(Math.max(0, end - LOOKED_BACK), end).reverse();
    return [...new Set(latest.map(({ path }) => path))].slice(0, LISTED_BEFORE);
  }

  const sentKeys = new Set(shown.flatMap(({ pages }) => pages));
  const wasSent = (path: string): boolean => sentKeys.has("all") || sentKeys.has(pageKey(path));

  return { standing, lost, wasSent, justBefore };
}

/** Gives the place of the first step that showed a fact to the model, or NaN. It reads no further than it must. */
function firstShowings(steps: readonly AgentStep[], join: LogJoin): (fact: string) => number {
  const first = new Map<string, number>();
  let index = 0;
  return (fact) => {
    for (let step = steps[index]; step && !first.has(fact); step = steps[++index]) {
      // The API's own answers repeat words of the docs, which is no sign that the docs were read.
      const traffic = join.traffic.get(step);
      if (!traffic || traffic.fetches.length > 0)
        for (const each of step.facts()) first.getOrInsert(each, index);
    }
    return first.get(fact) ?? Number.NaN;
  };
}

/** Undefined unless the model was only ever shown part of the page. */
function lossOf(views: readonly AgentStep["shown"][]): Loss | undefined {
  const losses = LOSSES.filter((loss) => views.includes(loss));
  return views.every((view) => losses.some((loss) => loss === view)) ? losses[0] : undefined;
}

/** For a page that was sent whole, where its facts do not prove that the model saw it. */
function standingOfSent(
  views: readonly AgentStep["shown"][],
  unseenFact: string | undefined,
): Omit<PageStanding, "lost"> {
  const as = (state: PageState, evidence: FetchEvidence): Omit<PageStanding, "lost"> => ({
    state,
    evidence,
    informed: false,
  });
  if (views.length === 0 || views.includes("unknown")) return as("read", { code: "sent" });
  if (unseenFact !== undefined) return as("cut_short", { code: "fact_unseen", fact: unseenFact });
  if (views.every((view) => view === "saved")) return as("read", { code: "saved" });
  if (!views.includes("whole")) return as("cut_short", { code: "part_seen" });
  return { state: "read", evidence: { code: "seen" }, informed: true };
}
