import type { Command, SyntaxNode, Word, WordPart } from "unbash";
import { orElse } from "../../system/or-else.ts";
import { stepsOf } from "../../system/shell/parse.ts";
import type { CodeBlock } from "../code-blocks.ts";
import { curlRequest } from "./curl.ts";
import type { DocRequest } from "./doc-request.ts";
import { joined, lineAt, type PlacedText, placed, sliced } from "./placed-text.ts";
import { unknownText } from "./placeholders.ts";
import { LONGEST_VALUE } from "./sample-value.ts";

const DEEPEST_CALL = 4;
/** Functions that call each other can multiply the work at each step. */
const MOST_STEPS_IN_A_CALL = 500;
const PROMPT = /^([ \t]*)(?:[$%❯]|>(?= +-)) /gm;
/** The shell would take the brackets of `<id>` for redirections, so others stand in while it reads. */
const ANGLED = /(?<!<)<([A-Za-z][\w .:/-]{0,60})(?<! )>/g;
/** An `&` in a URL that is not quoted would end the command, which its writer never means. */
const IN_QUERY = /(?<![\s&])&(?=[\w.[\]-]{1,60}=)/g;
const LOOSE_CONTINUATION = /\\([ \t]+)\n/g;

const GOES_ON = /\s*(?:#.*\s+){0,5}(?:-{1,2}[A-Za-z]|\.\.\.|…)/y;

interface Scope {
  source: PlacedText;
  /** Within a function: its arguments, and the call on the page that led here. */
  call?: { words: PlacedText[]; depth: number; line: number; lastLine: number; steps: { left: number } };
}

/** The curl requests of a page's shell blocks, which are read as one script: variables and functions carry over. */
export function shellRequests(blocks: readonly CodeBlock[]): DocRequest[] {
  const requests: DocRequest[] = [];
  const variables = new Map<string, PlacedText>();
  const functions = new Map<string, { body: SyntaxNode; source: PlacedText }>();

  function visit(script: string | SyntaxNode, scope: Scope): void {
    for (const step of stepsOf(script)) {
      if (scope.call && scope.call.steps.left-- < 0) return;
      if (step.type === "Function") functions.set(step.name.value, { body: step.body, source: scope.source });
      else if (step.type === "For") variables.delete(step.name.value);
      else run(step, scope);
    }
  }

  /** Gives what the command prints, where that is plain to see. */
  function run(command: Command, scope: Scope): PlacedText | undefined {
    const words: PlacedText[] = [];
    for (const part of [...command.prefix, ...command.args]) {
      if (part.type === "Word") words.push(...wordsOf(part, scope));
      else if (part.type === "Assignment" && part.value.type === "Word" && !part.append)
        variables.set(part.name, expanded(part.value, scope));
      else if (part.type === "Assignment") variables.delete(part.name);
    }
    const program = command.name?.value ?? "";
    const { source, call } = scope;
    const { line, lastLine } = call ?? {
      line: lineAt(source, command.pos),
      lastLine: lineAt(source, command.end),
    };
    const defined = functions.get(program);
    const depth = (call?.depth ?? 0) + 1;
    if (defined && depth <= DEEPEST_CALL) {
      const steps = call?.steps ?? { left: MOST_STEPS_IN_A_CALL };
      visit(defined.body, { source: defined.source, call: { words, depth, line, lastLine, steps } });
    } else if (/^curl(\.exe)?$/.test(program)) {
      GOES_ON.lastIndex = command.end;
      const isCut = GOES_ON.test(source.text);
      const request = curlRequest({ words, input: inputOf(command, scope), line, lastLine, isCut });
      if (request) requests.push(request);
    }
    if (program === "cat") return inputOf(command, scope);
    return program === "jq" ? jqObject(words) : undefined;
  }

  function inputOf({ redirects }: Command, scope: Scope): PlacedText | undefined {
    for (const each of redirects) {
      if (each.type === "HereDoc") return expanded(each.body, scope);
      if (each.type === "HereString" && each.target) return expanded(each.target, scope);
    }
    return undefined;
  }

  /** One word, or with `"$@"` and `"${@:3}"` the rest of a function's arguments. */
  function wordsOf(word: Word, scope: Scope): PlacedText[] {
    const rest = scope.call && /^"?\$(?:@|\{@(?::(\d))?\})"?$/.exec(word.text);
    return rest ? (scope.call?.words.slice(Number(rest[1] ?? 1) - 1) ?? []) : [expanded(word, scope)];
  }

  function expanded(
    word: Pick<Word, "parts" | "pos" | "text"> & { value?: string },
    scope: Scope,
  ): PlacedText {
    const line = lineAt(scope.source, word.pos);
    if (!word.parts) return literal(word.value ?? word.text, line);
    const parts = word.parts.map((part) => partOf(part, scope));
    const length = parts.reduce((sum, { text }) => sum + text.length, 0);
    return length > LONGEST_VALUE ? unknownText("", line) : joined([placed("", line), ...parts]);
  }

  function partOf(part: WordPart, scope: Scope): PlacedText {
    const line = lineAt(scope.source, part.pos);
    const variable = (name: string): PlacedText | undefined =>
      /^\d$/.test(name) ? scope.call?.words[Number(name) - 1] : variables.get(name);
    switch (part.type) {
      case "Literal": {
        // A continuation is dropped from the value, and the lines after it would be miscounted.
        if (!part.text.includes("\\\n")) return literal(part.value, line);
        const lines = part.text.split("\\\n").map((each) => each.replace(/\\(["$`\\])/g, "$1"));
        return joined(lines.map((each, index) => literal(index > 0 ? each.trimStart() : each, line + index)));
      }
      case "SingleQuoted":
      case "AnsiCQuoted":
        return literal(part.value, line);
      case "DoubleQuoted":
        return expanded(part, scope);
      case "SimpleExpansion":
        return variable(part.text.slice(1)) ?? unknownText(part.text.slice(1), line);
      case "ParameterExpansion": {
        const { parameter, operation, prefix, index } = part;
        const isPlain = !prefix && !index && (!operation || operation.type === "Default");
        return (isPlain ? variable(parameter) : undefined) ?? unknownText(parameter, line);
      }
      case "CommandExpansion": {
        const { script } = part;
        const only = script?.commands.length === 1 ? script.commands[0]?.command : undefined;
        if (only?.type === "Command") return run(only, scope) ?? unknownText("", line);
        if (script) visit(script, scope);
        return unknownText("", line);
      }
      case "Glob":
      case "BraceExpansion":
        return literal(part.text, line);
      default:
        return unknownText("", line);
    }
  }

  for (const { code, line } of blocks) {
    const text = code
      .replace(PROMPT, "$1  ")
      .replace(ANGLED, (_whole, name: string) => `‹${name.replaceAll(" ", "_")}›`)
      .replace(IN_QUERY, "＆")
      .replace(LOOSE_CONTINUATION, "$1\\\n");
    // Nesting that overflows the stack is no sample.
    orElse(() => visit(text, { source: placed(text, line) }), undefined);
  }
  return requests;
}

function literal(text: string, line: number): PlacedText {
  return placed(text.replaceAll("‹", "<").replaceAll("›", ">").replaceAll("＆", "&"), line);
}

/** The object that a jq filter builds, such as `{id: $id}` or `. + {id: $id}`. */
function jqObject(words: readonly PlacedText[]): PlacedText | undefined {
  const filter = words.findLast(({ text }) => /^\s*(\. \+ )?\{/.test(text));
  if (!filter) return undefined;
  const opening = filter.text.indexOf("{");
  const isAdded = filter.text.trimStart().startsWith(".");
  return isAdded ? joined([placed("{...,", lineAt(filter)), sliced(filter, opening + 1)]) : filter;
}
