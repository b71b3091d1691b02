import type { Activity } from "../../record/formats/iteration.ts";
import type { ToolCall } from "../../record/formats/transcript.ts";
import type { Loss } from "../../record/formats/trial-evidence.ts";
import { constant, once } from "../../system/once.ts";
import { type Invocation, invocationsOf } from "../../system/shell/invocations.ts";
import { remarksInCode } from "../docs-remarks.ts";
import { type MissingName, missingNamesIn } from "../missing-names.ts";
import { LONGEST_QUOTE, quoted, quotedLater } from "../quote.ts";
import { errorAnswerLine, failureLine, type OwnFault, ownFault, tellingLine } from "./output-signs.ts";
import * as programs from "./programs.ts";
import { factFinder, type Sightings, spotter, type Vocabulary } from "./vocabulary.ts";

/** `timeout` and signals: the agent ended it, which says nothing of whether it worked. */
const STOPPED = new Set([124, 130, 137, 141, 143, 144]);
const DOCS_ADDRESS =
  /(:\/\/|\$\{?\w+\}?)[^\s"']{0,200}?(\/docs?\b|\bdocs\.|llms[\w-]{0,10}\.txt|\.md\b|openapi|swagger|\/mcp\b|sitemap|robots\.txt)/i;
/** These give the model what another model made of the page. opencode's `webfetch` gives the page. */
const SUMMARISES = /^(WebFetch|web_fetch)$/;
const SENDS = /^(-[a-zA-Z]*[dFX]|--(data|json|request|form|post))|^authorization:|\/api\/|\/v\d+\//i;

export interface Symptom {
  /** `answer` is an HTTP error that a client printed, which the agent may have been looking for. */
  kind: "exit_code" | "output" | "answer";
  quote: string;
  ownFault?: OwnFault;
}

/** Gives the result of a search of a call's text, whether it is made now or when it is first asked for. */
type Timing = <Result>(search: () => Result) => () => Result;

const atOnce: Timing = (search) => constant(search());

/** A build, test, run or request that a tool call made. */
export interface Execution {
  activity: Activity;
  /** Whether any of its programs does, besides an install. */
  buildsOrTests: boolean;
  /** Masking takes long, and only that of a failure is shown. */
  command(): string;
  /** What it ran or called. A later call with one of these is another try. */
  targets: string[];
  /** Equal for two calls that run the same thing, whatever is done with the output. */
  fingerprint: string;
  /** Only requests typed by hand, as with curl. */
  byHand: boolean;
  /** It looks like reading docs, where a failure is a dead end. The log has the last word. */
  readsDocs: boolean;
  symptom(): Symptom | undefined;
}

/** All that scoring keeps of a tool call. */
export interface AgentStep extends Pick<ToolCall, "id" | "place" | "startedAt" | "endedAt">, Sightings {
  execution?: Execution;
  /** The facts that the model was shown. */
  facts(): string[];
  /** It changed the app's source, or installed something. */
  edits: boolean;
  /** It changed anything that a later attempt could meet. */
  changes: boolean;
  /** It could have made a request. */
  reachesOut: boolean;
  /** What the model was shown of the output, or what kept part of that from it. */
  shown: "whole" | Loss | "saved" | "unknown";
  /** The names that a program of the agent's said do not exist. */
  missingNames: MissingName[];
  /** The comments that it wrote which find fault with the docs. */
  remarks: string[];
}

/** The first calls, up to `heldText` characters, keep their text. Most of it then need never be searched. */
export function stepMaker(vocabulary: Vocabulary, heldText = 0): (call: ToolCall) => AgentStep {
  let room = heldText;
  const factsIn = factFinder(vocabulary);
  const spot = spotter(vocabulary);
  const targets = new Map<string, string>();
  const targetOf = (invocation: Invocation): string => {
    const target = programs.targetOf(invocation);
    return target.length > LONGEST_QUOTE ? quoted(target) : (targets.get(target) ?? remember(target));
  };
  // A slice would keep the whole command alive, and a copy does not.
  const remember = (target: string): string => targets.getOrInsert(structuredClone(target), quoted(target));
  return (call) => {
    const { place, startedAt, endedAt, kind, input, result } = call;
    const ran = result !== "refused";
    const output = Bun.stripANSI(call.output ?? "");
    room -= input.length + (call.output?.length ?? 0);
    const timing = room > 0 ? once : atOnce;
    const invocations = kind === "shell" && ran ? invocationsOf(input) : [];
    const roles = Map.groupBy(invocations, programs.roleOf);
    const edited = kind === "edit" && ran && result !== "failed" && programs.isSource(input);
    const executed = roles.get("attempt") ?? [];
    const edits = edited || roles.has("edit") || executed.some(programs.installs);
    const execution =
      kind === "mcp" && ran
        ? toolExecution(call)
        : executionOf(call, output, invocations, executed, { targetOf, timing });
    const seen = kind === "edit" ? "" : output;
    const { names, errors } = spot(input, seen);
    return {
      id: stableId(call),
      place,
      startedAt,
      endedAt,
      edits,
      names,
      errors,
      facts: timing(() => factsIn(seen)),
      execution,
      missingNames: execution && !execution.readsDocs && !execution.byHand ? missingNamesIn(output) : [],
      remarks: kind === "shell" ? remarksInCode(input) : [],
      changes:
        edits ||
        call.background === true ||
        roles.has("adjust") ||
        executed.some(({ background }) => background),
      reachesOut:
        ran &&
        (executed.length > 0 || kind === "fetch" || kind === "mcp" || invocations.some(programs.isInline)),
      shown: shownOf(call, invocations),
    };
  };
}

/** Some agents number their calls from zero in every run, and a reviewer's ruling must not pass to another run's call. */
export function stableId({ id, input, output, startedAt }: ToolCall): string {
  return `${id.replace(/~\d+$/, "")}-${Bun.hash.crc32(`${input} ${startedAt ?? output}`).toString(36)}`;
}

function shownOf(
  { output, cutShort, tool, result }: ToolCall,
  invocations: readonly Invocation[],
): AgentStep["shown"] {
  if (output === null) return "unknown";
  const saves = ({ writes, args, program }: Invocation): boolean =>
    writes.length > 0 ||
    program === "wget" ||
    (program === "curl" && args.some((arg) => /^(-[a-zA-Z]*[oO]|--output)$/.test(arg)));
  if (invocations.some(saves)) return "saved";
  const filtered = invocations.some(
    ({ piped, program }) => piped && /^(head|tail|e?grep|rg|cut)$/.test(program),
  );
  if (SUMMARISES.test(tool)) return result === "failed" ? "unknown" : "summary";
  return filtered ? "filter" : cutShort ? "cut" : "whole";
}

/** An MCP tool fails in a way that counts only where the log shows that it called the API. */
function toolExecution({ tool, input }: ToolCall): Execution {
  const fingerprint = Bun.hash(tool + input).toString();
  return {
    activity: "api",
    buildsOrTests: false,
    command: quotedLater(`${tool} ${input}`),
    targets: [tool],
    fingerprint,
    byHand: true,
    readsDocs: true,
    symptom: constant(undefined),
  };
}

function executionOf(
  call: ToolCall,
  output: string,
  all: Invocation[],
  executed: Invocation[],
  { targetOf, timing }: { targetOf(invocation: Invocation): string; timing: Timing },
): Execution | undefined {
  const main = executed.findLast((each) => !programs.isHttpClient(each)) ?? executed.at(-1);
  if (!main) return undefined;
  const byHand = executed.every(programs.isHttpClient);
  const sends = executed.some(({ args }) => args.some((arg) => SENDS.test(arg)));
  const fetches = executed.every((each) => programs.isHttpClient(each) || programs.isInline(each));
  const missing = byHand && !sends && (/\b404\b/.test(output) || /not found/i.test(output));
  const defining = all.filter((each) => executed.includes(each) || /^(cd|)$/.test(each.program));
  // Files that are written in the same call would fill the quote before the command is reached.
  const isLong = call.input.length > LONGEST_QUOTE;
  return {
    activity: programs.activityOf(main),
    buildsOrTests: executed.some(
      (each) => /build|test/.test(programs.activityOf(each)) && !programs.installs(each),
    ),
    command: quotedLater(isLong ? executed.map(({ text }) => text).join(" … ") : call.input),
    targets: [...new Set(executed.map(targetOf))],
    fingerprint: Bun.hash([call.unconfined, ...defining.map(({ text }) => text)].join("\n")).toString(),
    byHand,
    readsDocs: missing || (fetches && DOCS_ADDRESS.test(call.input) && !/\/api\/(?!docs)/.test(call.input)),
    symptom: timing(() => {
      const symptom = symptomOf(call, output, all, executed);
      return symptom && { ...symptom, ownFault: ownFault(output) };
    }),
  };
}

function symptomOf(
  call: ToolCall,
  output: string,
  all: Invocation[],
  executed: Invocation[],
): Symptom | undefined {
  const { result, exitCode } = call;
  const requests = executed.some(programs.isHttpClient);
  const ownExit =
    result === "failed" &&
    !STOPPED.has(exitCode ?? 0) &&
    !all
      .slice(all.findIndex((each) => executed.includes(each)))
      .some((each) => each.decides && programs.mayHaveSaidNo(each, output));
  if (ownExit) return { kind: "exit_code", quote: tellingLine(output) || `exit code ${exitCode ?? "not 0"}` };
  const hidden = result !== "ok" || executed.some(({ decides }) => !decides);
  const failure = hidden ? failureLine(output) : undefined;
  if (failure) return { kind: "output", quote: failure };
  const answer = requests ? errorAnswerLine(output) : undefined;
  return answer ? { kind: "answer", quote: answer } : undefined;
}
