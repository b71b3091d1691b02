import { maskKeys } from "../../../system/secrets/mask.ts";
import { oneLine } from "../../../system/text/short-text.ts";
import type { Brief, QueryPlan } from "./format.ts";
import { hasPhrase, isSpecific, specificWords, wordsOf } from "./words.ts";

const MOST_QUERIES = 5;
const LONGEST_QUERY = 200;
const OBJECTIVE_WORDS = 6;
const CONTACT = /[^\s@]+@[^\s@]+\.\w+|\+\d[\d ().-]{7,}\d|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b/g;

/** Without e-mail addresses, phone numbers and keys, none of which may reach the provider. */
export function withoutPrivate(text: string): string {
  return maskKeys(text).replace(CONTACT, "[private]");
}

/** What to change in a brief that is too broad. Undefined for one that is not. */
export function correctionFor({ objective, signals, geographies }: Brief): string | undefined {
  const signalWords = specificWords(signals.join(" "));
  if (signalWords.length === 0)
    return 'No signal names an event. Give one that a source could report, such as "new plant" or "funding round".';
  const narrowing = specificWords(objective).filter((word) => !signalWords.includes(word));
  if (specificWords(geographies.join(" ")).length === 0 && narrowing.length < 2)
    return "It names neither a place nor a kind of company. Add a geography, or say in the objective which industry is meant.";
  return undefined;
}

export function depthFor({
  signals,
  geographies,
  target_results,
  freshness_days,
}: Brief): QueryPlan["depth"] {
  const isWide = signals.length > 2 || geographies.length > 1 || target_results > 5;
  return isWide || freshness_days <= 30 ? "thorough" : "balanced";
}

/** Each signal in each place, in an order that reaches every signal and every place before any comes twice. */
export function pairsOf({ signals, geographies }: Brief): { signal: string; query: string }[] {
  const places = geographies.length > 0 ? geographies : [""];
  const order = Array.from({ length: Math.max(signals.length, places.length) }, (_, turn) => turn);
  const pairs = places.flatMap((_, shift) =>
    order.map((turn) => (turn % signals.length) * places.length + ((turn + shift) % places.length)),
  );
  return [...new Set(pairs)].map((pair) => {
    const signal = signals[Math.floor(pair / places.length)] ?? "";
    return { signal, query: oneLine(`${signal} ${places[pair % places.length]}`) };
  });
}

export function planFor(brief: Brief): QueryPlan {
  const plan: QueryPlan = { kept: [], dropped: [], depth: depthFor(brief) };
  const gist = [...new Set(wordsOf(withoutPrivate(brief.objective).replace(/\[(private|masked:\w+)\]/g, "")))]
    .filter(isSpecific)
    .slice(0, OBJECTIVE_WORDS)
    .join(" ");
  for (const { signal, query } of [...pairsOf(brief), ...(gist ? [{ signal: gist, query: gist }] : [])]) {
    const reason = whyDropped(query, signal, brief, plan.kept);
    if (reason) plan.dropped.push({ query: withoutPrivate(query), reason });
    else plan.kept.push(query);
  }
  return plan;
}

export function isSameQuery(a: string, b: string): boolean {
  return specificWords(a).toSorted().join() === specificWords(b).toSorted().join();
}

function whyDropped(
  query: string,
  signal: string,
  { exclusions }: Brief,
  kept: string[],
): string | undefined {
  if (withoutPrivate(query) !== query) return "it holds an e-mail address, a phone number or a key";
  if (specificWords(signal).length === 0) return "its signal names no event";
  const excluded = exclusions.find((exclusion) => hasPhrase(query, exclusion));
  if (excluded) return `it names the exclusion "${excluded}"`;
  if (query.length > LONGEST_QUERY) return `it is over ${LONGEST_QUERY} characters`;
  const twin = kept.find((other) => isSameQuery(other, query));
  if (twin) return `it repeats "${twin}"`;
  return kept.length >= MOST_QUERIES ? `one call takes ${MOST_QUERIES} queries` : undefined;
}
