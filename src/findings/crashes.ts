import type { Observed } from "../score/blamed.ts";
import type { Evidence } from "../score/evidence.ts";
import { type Language, type MissingName, missingNamesIn } from "../score/missing-names.ts";
import { type DocsLine, linesMatching, type PagesRead } from "./pages-read.ts";
import { placeAt } from "./place.ts";
import { mayBeMeant } from "./spec/on-purpose.ts";

const MOST_LINES = 20;
/** These are mostly missing because a value is of another type than the code took it for, so they give a lead at most. */
const LANGUAGE_NAMES = new Set([
  ...[Object, Array, String, Number, Promise, Map, Date, Response].flatMap(({ prototype }) =>
    Object.getOwnPropertyNames(prototype),
  ),
  ...["append", "items", "encode", "decode", "strip", "lower", "upper", "read", "each"],
]);
const NOTHING = /^(NoneType|dict|list|str|bytes|int|tuple|coroutine|unknown|never|undefined|\{\})$/;

/** How a code block names its language. Each language has an SDK of its own, with its own names. */
const FENCES: Record<Language | "other", RegExp> = {
  javascript: /^([cm]?[jt]sx?|javascript|typescript|node(js)?|vue|svelte)$/,
  python: /^(py|python)3?$/,
  ruby: /^(rb|ruby)$/,
  go: /^go(lang)?$/,
  other: /^(java|kotlin|kt|scala|php|c#|cs|csharp|dotnet|rust|rs|swift|dart|elixir|c|cpp|c\+\+|objc)$/,
};

interface Crash extends MissingName {
  where: "transcript" | "check";
  met: NonNullable<Observed["met"]>;
}

/** The lines that hold a name which a program said does not exist, while the agent worked or while its app was checked. */
export function crashFindings(evidence: Evidence, read: PagesRead): Observed[] {
  const crashes = Map.groupBy(crashesIn(evidence), ({ owner, name }) => `${owner}.${name}`);
  return [...crashes.values()].flatMap(([crash, ...again]) => {
    if (!crash || NOTHING.test(crash.within ?? "")) return [];
    const { name, instead = null, where, line: said } = crash;
    const all = [crash, ...again].map(({ met }) => met);
    const met = {
      calls: [],
      steps: all.flatMap(({ steps }) => steps),
      outcomes: all.flatMap(({ outcomes }) => outcomes),
    };
    const isCommon = LANGUAGE_NAMES.has(name);
    const lines = linesBehind(crash, read).filter(({ isCertain }) => isCertain || !isCommon);
    return lines.map(
      ({ line: { text, number }, isCertain }): Observed => ({
        ...placeAt(text, number, name),
        ...{
          kind: "wrong",
          status: isCertain && !isCommon && !mayBeMeant(text, number, name) ? "confirmed" : "lead",
          wrong: name,
          instead,
          met,
        },
        evidence: [{ by: "error", code: "no_such_name", where, line: said }],
      }),
    );
  });
}

export function crashesIn({ transcript, check, review }: Evidence): Crash[] {
  const found = (names: MissingName[], where: Crash["where"], met: Partial<Crash["met"]>): Crash[] =>
    names.map((each) => ({ ...each, where, met: { calls: [], steps: [], outcomes: [], ...met } }));
  const failed =
    check?.checks.filter(({ id, status }) => status !== "pass" && !review?.outcomes[id]?.agentsFault) ?? [];
  const outcomes = failed.map(({ id }) => id);
  const printed = [
    ...(check?.steps ?? []).flatMap(({ status, observed, output }) =>
      status === "fail" ? [observed, ...output] : [],
    ),
    ...(check?.warnings ?? []),
  ];
  return [
    ...failed.flatMap(({ id, observed }) => found(missingNamesIn(observed), "check", { outcomes: [id] })),
    ...(failed.length > 0 ? found(missingNamesIn(printed.join("\n")), "check", { outcomes }) : []),
    ...(transcript?.calls ?? []).flatMap(({ kept }) =>
      found(kept.missingNames, "transcript", { steps: [kept.id] }),
    ),
  ];
}

/**
 * The lines that use the name as the code did. It is certain where they name the same owner, class or module.
 * A line that has the name on another owner may well be right, and the agent wrong.
 */
function linesBehind(
  { name, owner, within, language }: MissingName,
  read: PagesRead,
): { line: DocsLine; isCertain: boolean }[] {
  const word = RegExp.escape(name);
  const foreign = Object.entries(FENCES).flatMap(([each, fence]) => (each === language ? [] : fence));
  const holds = (pattern: string): DocsLine[] =>
    linesMatching(read.all, name, new RegExp(pattern)).filter(
      (line) => !foreign.some((fence) => fence.test(line.language)),
    );
  // A sample's own function is missing only because the agent left it out.
  if (holds(String.raw`\b(function|class|def|const|let|var)\s+${word}(?![\w$])`).length > 0) return [];

  const used = holds(String.raw`(?<![\w$-])${word}(?![\w$-])`).filter(
    ({ inCode, words }) => inCode || words.split("`").some((part, at) => at % 2 === 1 && part.includes(name)),
  );
  const ownerOn = ({ words }: DocsLine): string | undefined =>
    new RegExp(String.raw`([\w$]{1,80})(?:\([^()]{0,200}\))?\??\.${word}(?![\w$])`).exec(words)?.[1];
  // A `client` is a ShopClient, and an `index` is no IndexStats.
  const isOfClass = (variable: string): boolean =>
    variable.length > 2 && (within ?? "").replace(/<.*/, "").toLowerCase().endsWith(variable.toLowerCase());
  const importing = new Set(
    holds(String.raw`\b(import|require)\b`).flatMap(({ text, words }) =>
      within !== undefined && words.includes(name) && words.includes(within) ? text : [],
    ),
  );
  const certain = used.filter((line) => {
    const written = ownerOn(line);
    if (written !== undefined) return written === owner || isOfClass(written);
    return (
      importing.has(line.text) ||
      (owner === undefined && within === undefined && line.words.includes(`new ${name}(`))
    );
  });
  const lines = certain.length > 0 ? certain : used;
  return lines.slice(0, MOST_LINES).map((line) => ({ line, isCertain: certain.length > 0 }));
}
