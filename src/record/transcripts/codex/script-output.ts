import { asText, isObject, parseJson } from "../../../system/json.ts";
import { byExitCode } from "../call-book.ts";
import { asNumber } from "../values.ts";
import { type CodexOutput, codexOutput } from "./outcome.ts";

const HEADER =
  /^Script (?:(completed|failed|terminated)|running with cell ID (\S+))\n(?:Wall time .*\n)?(?:Output:\n*)?/;
/** An indented value, or what is left of a line from its first brace. */
const PRINTED_JSON = /^[[{]\n(?:[ \t].*\n)+[\]}]|(?:^\[)?\{".*[\]}]/gm;
const TEXT_RESULT = /^(?=Exit code: -?\d+\nWall time: )/m;
const ERROR = /(?:^|\n)Script error:\n/;

/** What a script has shown the model so far. */
export interface ScriptOutput {
  ending?: string;
  /** Set while it runs on. */
  cell?: string;
  printed: string;
}

export function scriptOutput(text: string): ScriptOutput | undefined {
  const [header, ending, cell] = HEADER.exec(text) ?? [];
  return header === undefined ? undefined : { ending, cell, printed: text.slice(header.length) };
}

/** The message of the error that ended a script. */
export function scriptError(printed: string): string {
  return printed.split(ERROR).at(-1) ?? "";
}

/** The results of commands that a script passed on. Its source tells them from what a command itself printed. */
export function resultsIn(printed: string, source: string): CodexOutput[] {
  const picksCodes = source.includes("exit_code");

  function within(value: unknown, depth: number): CodexOutput[] {
    if (typeof value !== "object" || value === null || depth > 4) return [];
    const isResult =
      isObject(value) && ("wall_time_seconds" in value || (picksCodes && "exit_code" in value));
    if (!isResult) return Object.values(value).flatMap((inner) => within(inner, depth + 1));
    const output = asText(value.output) ?? "";
    const shown = { output, cutShort: codexOutput(output).outcome.cutShort };
    const [code, session] = [asNumber(value.exit_code), asNumber(value.session_id)?.toString()];
    if (code !== null) return [{ outcome: { ...shown, ...byExitCode(code) } }];
    return session ? [{ outcome: { ...shown, background: true }, session }] : [];
  }

  const found = (printed.match(PRINTED_JSON) ?? []).flatMap((json) => within(parseJson(json), 0));
  if (found.length > 0 || source.includes("exec_command")) return found;
  // `shell_command` answers in text, and throws that text if the command fails.
  return printed
    .split(TEXT_RESULT)
    .map(codexOutput)
    .filter(({ outcome }) => outcome.exitCode !== undefined);
}
