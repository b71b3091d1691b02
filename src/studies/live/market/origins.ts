import { groupsOf } from "./groups.ts";
import { isRecord, type Source } from "./sources.ts";
import { runsOf, wordsOf } from "./words.ts";

const SHINGLE = 5;
const FEWEST_SHINGLES = 8;
const SHARED_PART = 0.5;
const SHORTEST_HEADLINE = 6;

/** Sources grouped by where they come from: one publisher, one syndicated story, or the user's own records. */
export function originsOf(sources: readonly Source[]): Source[][] {
  const prints = [...new Set(sources)].map((source) => ({
    source,
    publisher: isRecord(source) ? "" : source.domain,
    headline: isRecord(source) ? "" : headlineOf(source.title ?? ""),
    shingles: new Set(isRecord(source) ? [] : runsOf(wordsOf(source.excerpts.join(" ")), SHINGLE)),
  }));
  return groupsOf(prints, (a, b) => {
    if (a.publisher === b.publisher || (a.headline !== "" && a.headline === b.headline)) return true;
    const smaller = Math.min(a.shingles.size, b.shingles.size);
    return smaller >= FEWEST_SHINGLES && a.shingles.intersection(b.shingles).size >= smaller * SHARED_PART;
  }).map((group) => group.map(({ source }) => source));
}

/** Without the site's name, which follows a bar or a dash. Empty where it is too short to tell a story by. */
function headlineOf(title: string): string {
  const words = wordsOf(title.split(/ [|–—-] /)[0] ?? "");
  return words.length >= SHORTEST_HEADLINE ? words.join(" ") : "";
}
