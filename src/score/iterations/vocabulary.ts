import { decodeHTML } from "entities/decode";
import type { Coverage } from "../../record/formats/coverage.ts";
import { errorWord, type HistoryEvent } from "../history.ts";
import { lineAround } from "../quote.ts";
import { phraseFinder } from "./phrase-finder.ts";

/** Each is looked for in every call of a transcript. A real run has a few dozen. */
const MOST_WORDS = 2000;

/** What to look for in a transcript while its text goes by, since none of that text is kept. */
export interface Vocabulary {
  facts: readonly string[];
  /** Operations and page paths, as a command might spell them. */
  names: readonly string[];
  /** The names of the errors that the API gave, or their statuses where it names none. */
  errors: readonly string[];
}

export interface Sightings {
  /** The names that the call itself holds. */
  names: string[];
  /** For each error that the output holds, its line. */
  errors: [error: string, line: string][];
}

export function vocabularyOf(history: readonly HistoryEvent[], coverage: Coverage | undefined): Vocabulary {
  const { outcomes = [], operations = [], errors = [] } = coverage ?? {};
  const carriers = [...outcomes, ...operations, ...errors].flatMap(({ pages }) => pages);
  const distinct = (words: string[]): string[] => [...new Set(words)];
  return {
    facts: distinct(carriers.flatMap(({ facts }) => facts.map(({ text }) => text))),
    names: distinct(
      history.flatMap((each) =>
        each.kind === "api" ? each.operation : each.kind === "fetch" && each.path !== "/" ? each.path : [],
      ),
    ).slice(0, MOST_WORDS),
    errors: distinct(
      history.flatMap((each) => (each.kind === "api" && each.result === "error" ? errorWord(each) : [])),
    ).slice(0, MOST_WORDS),
  };
}

export function spotter({ names, errors }: Vocabulary): (input: string, output: string) => Sightings {
  const patterns = errors.map((error) => ({ error, word: new RegExp(`\\b${RegExp.escape(error)}\\b`) }));
  return (input, output) => ({
    names: names.filter((name) => input.includes(name)),
    errors: patterns.flatMap(({ error, word }) => {
      const at = output.includes(error) ? output.search(word) : -1;
      return at === -1 ? [] : [[error, lineAround(output, at)] satisfies [string, string]];
    }),
  });
}

export function factFinder({ facts }: Vocabulary): (output: string) => string[] {
  const find = phraseFinder(facts);
  return (output) => (facts.length > 0 ? find(readings(output)) : []);
}

/** A page reaches the model as HTML, Markdown, stripped text, numbered lines or a JSON string. */
function readings(output: string): string[] {
  const bare = output.replace(/\\[nt]|^ *\d+[\t→:]|<\/?[a-z][^<>]{0,500}>|\]\([^()\s]{0,500}\)/gim, " ");
  const decoded = bare.includes("&") ? decodeHTML(bare) : bare;
  return decoded === output ? [output] : [output, decoded];
}
