import { lineAround, quoted } from "../quote.ts";

interface Signs {
  /** The first match of any of the patterns. */
  exec(output: string): RegExpExecArray | null;
}

/**
 * Those that begin a line are tried together and only there, and the others each alone, so that the engine can skip
 * ahead to their first letters.
 */
function any(...patterns: RegExp[]): Signs {
  const { true: anchored = [], false: others = [] } = Object.groupBy(
    patterns.map(({ source }) => source),
    (source) => `${source.startsWith("^")}`,
  );
  const searches = [`^(?:${anchored.map((source) => source.slice(1)).join("|")})`, ...others].map(
    (source) => new RegExp(source, "m"),
  );
  return {
    exec(output) {
      let first: RegExpExecArray | null = null;
      for (const search of searches) {
        const match = search.exec(output);
        if (match && (!first || match.index < first.index)) first = match;
      }
      return first;
    },
  };
}

const NO_PROGRAM = [
  /: command not found$|command not found: /,
  /^\S{0,200}sh: (\d+: )?\S{1,200}: not found$/,
];
/** A compiler or test runner says in so many words that it failed. */
const VERDICT = any(
  /\berror TS\d+:/,
  /^\S{1,200}\.go:\d+:\d+: /,
  /^error(\[E\d+\])?: /,
  /^(# |ℹ )fail [1-9]/,
  /^not ok \d/,
  /^ {0,4}(--- |✖ )?FAIL(ED)?\b/,
  /^[\s=]{0,80}(Tests?( Files)?:? {1,8})?(\d+ passed, )?[1-9]\d* (tests? )?(failed|failing|fail)\b/,
  /BUILD FAIL/,
  /^.{0,4}(Build (failed|error occurred)|Failed to compile)/,
  /^make(\[\d+\])?: \*\*\*/,
  /^(npm (ERR!|error)|ERROR: (Could not|No matching)) /,
);
/** A passing test may print one of these, from an error that it provoked. */
const CRASH = any(
  /^(Uncaught )?\[?(\w{1,40}\.){0,5}\w{0,60}(Error|Exception)(: | \[|$)/,
  /^(panic: |Exception in thread |thread '.{1,80}' panicked)/,
  ...NO_PROGRAM,
  /^curl: \(\d+\) /,
  /python[\d.]*: No module named /,
);
/** Each sign of a crash has one of these, and they are far quicker to look for. */
const CRASH_WORDS = /Error|Exception|panic|not found|curl: \(|No module/;
const ALL_PASSED = /^(# |ℹ )fail 0|\b\d+ (passed|passing)\b|^ *0 fail\b|^(OK|PASS)$|^ok\s+\S+\s+[\d.]+s$/m;

const ERROR_ANSWER = any(
  /^(< )?HTTP\/[\d.]+ [45]\d\d\b/,
  /^\[?((HTTP|[Ss]tatus|STATUS|[Cc]ode|http_code|HTTP_(CODE|STATUS))[ :=]{0,3})?[45]\d\d\]?\r?$/,
  /\{\s{0,20}"errors?"\s?:\s?(?!\s|null|false|\[\]|"")/,
  /"(type|code)"\s?:\s?"(bad_request|unauthorized|forbidden|not_found|invalid_\w+|\w+_error)"/,
);

/** Faults that no page of an API's docs could have caused or prevented. */
export type OwnFault = "syntax" | "undefined_name" | "port_in_use" | "no_program" | "no_file";

const OWN_FAULTS: [Signs, OwnFault][] = [
  [
    /^(SyntaxError: (?!.*JSON)|IndentationError|TabError)|error TS1\d{3}:|(\.go:\d+:\d+|sh: [^\n]{0,40}): [Ss]yntax error/m,
    "syntax",
  ],
  [/^(ReferenceError|NameError|UnboundLocalError)\b|error TS2304:|: undefined: \w+$/m, "undefined_name"],
  [/EADDRINUSE|[Aa]ddress already in use/, "port_in_use"],
  [any(...NO_PROGRAM), "no_program"],
  [/Cannot find module ['"][./]|can't open file |Missing script: /, "no_file"],
];

/** The line that shows a failure, for a command whose exit code hides it. */
export function failureLine(output: string): string | undefined {
  const crash = CRASH_WORDS.test(output) ? CRASH.exec(output) : null;
  const sign = VERDICT.exec(output) ?? (crash && !ALL_PASSED.test(output.slice(crash.index)) ? crash : null);
  return sign ? lineAround(output, sign.index) : undefined;
}

/** The line in which an HTTP client printed a 4xx or 5xx answer. */
export function errorAnswerLine(output: string): string | undefined {
  const sign = ERROR_ANSWER.exec(output);
  if (!sign) return undefined;
  return sign[0].startsWith("{") ? quoted(output.slice(sign.index)) : lineAround(output, sign.index);
}

/** The most telling line of a command that is known to have failed. */
export function tellingLine(output: string): string {
  const sign = CRASH.exec(output) ?? VERDICT.exec(output) ?? /^.{0,300}\b(error|fail)/im.exec(output);
  return lineAround(output, sign?.index ?? output.trimEnd().length - 1);
}

export function ownFault(output: string): OwnFault | undefined {
  return OWN_FAULTS.find(([pattern]) => pattern.exec(output))?.[1];
}
