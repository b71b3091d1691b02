import { copyFileSync, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Fault, faultFrom } from "../../record/formats/fault.ts";
import { costAt, type Prices, roundedCost } from "../../record/formats/money.ts";
import { LONGEST_MESSAGE, type ToolCall, type Transcript } from "../../record/formats/transcript.ts";
import { transcriptsAmong } from "../../record/transcripts/folder.ts";
import { readTranscript } from "../../record/transcripts/read.ts";
import { PRINTED_TEXT } from "../../record/trial-paths.ts";
import { contaminationLines } from "../../show/contamination.ts";
import { faultRemedy, faultText } from "../../show/fault.ts";
import { environmentError, PdeskError, reasonOf } from "../../system/error.ts";
import { once } from "../../system/once.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { toolchains } from "../../system/process/toolchains.ts";
import { copyFolderMasked } from "../../system/secrets/files.ts";
import { secretsInEnvironment } from "../../system/secrets/find.ts";
import { KNOWN, maskKnown, remember } from "../../system/secrets/known.ts";
import { maskText } from "../../system/secrets/masker.ts";
import { rememberKeyFiles } from "../../system/secrets/sources.ts";
import type { AgentChoice, AgentRun, Assignment, Reply } from "./agent.ts";
import { changedSince } from "./changed-files.ts";
import { bypassedSearchTools, contaminationFinder } from "./contamination.ts";
import type { Driver, LaunchContext } from "./driver.ts";
import { claimIn, endingFault, faultOf, isStuck, STALL_RETRIES } from "./ending.ts";
import { KNOWN_AGENTS } from "./index.ts";
import { bringHomeBack, setHomeAside } from "./kept-home.ts";
import { lendLogins, RENEWS_EARLY_MS } from "./logins.ts";
import type { Progress } from "./progress.ts";
import type { Provider } from "./provider.ts";
import { setUpAgent } from "./set-up.ts";
import { PRINTED_RECORDS, type Supervised, type Supervision, supervise } from "./supervise.ts";

const CHECK_PROMPT = "This only checks that you can be reached. Use no tool, and reply with the word OK.";
const CHECK_LIMIT_MS = 120_000;
const CHECK_ERRORS: Record<string, string> = { auth: "not_logged_in", mcp: "no_mcp", searchMcp: "no_mcp" };
const MASKING_AFTER_STOP_MS = 2000;
/** More than is kept of an answer, since a secret must be whole to be masked. */
const MOST_PRINTED = 2 ** 20;
const MOST_SESSION_BYTES = 2 ** 30;

/**
 * One piece of work, from lending the login to reading the transcript. What goes wrong is returned as a fault.
 * `resumer` is what can go on with its conversation.
 */
export async function runAgent(
  driver: Driver,
  choice: AgentChoice,
  assignment: Assignment,
  resumer?: Driver,
): Promise<AgentRun> {
  const began = Date.now();
  let providers: Provider[] | undefined;
  try {
    const found = driver.providers({ ...choice.env, ...assignment.env });
    providers = await lendLogins(found, assignment.timeoutMs + RENEWS_EARLY_MS, assignment.signal);
    mkdirSync(assignment.record, { recursive: true });
    const started = await startAgent(driver, choice, { ...assignment, providers, enough: isStuck });
    const run = await resultOf(started, driver, choice, assignment);
    const { home, progress } = started;
    if (!resumer || !assignment.keptIn || !(resumer.isCommand || progress.session)) return run;
    const earlier = { ...assignment, home, session: progress.session };
    return {
      ...run,
      resume: (prompt, timeoutMs) => resumeAgent(resumer, choice, earlier, prompt, timeoutMs),
    };
  } catch (error) {
    assignment.signal.throwIfAborted();
    const nothing = { timedOut: false, claim: null, tokens: null, costUsd: null, contamination: [] };
    return {
      ...nothing,
      // With no login to lend, the agent never started.
      fault: providers ? faultOf(driver, "pdesk", reasonOf(error)) : faultFrom(error, "outside"),
      startedAt: began,
      endedAt: Date.now(),
    };
  }
}

/** Adds what the transcript shows to how the run ended. */
async function resultOf(
  started: Started,
  driver: Driver,
  choice: AgentChoice,
  assignment: Assignment,
): Promise<AgentRun> {
  const { fault, timedOut, startedAt, endedAt, lastWords, refusedHosts, home } = started;
  const { workspace, record } = assignment;
  const readable = once(() => [...started.readable, ...toolchains()]);
  const finder = contaminationFinder({ ...choice.confinement, workspace, home, readable }, assignment);
  const transcript = await transcriptIn([record], finder);
  const tokens = transcript?.tokens ?? null;
  const contamination = transcript?.calls.flatMap(({ kept }) => kept) ?? [];
  return {
    ...(fault && { fault }),
    ...{ timedOut, startedAt, endedAt, lastWords, refusedHosts },
    claim: fault || timedOut ? null : claimOf(driver, started),
    tokens: tokens && { ...tokens, lowerBound: tokens.lowerBound || timedOut },
    costUsd: timedOut && !choice.prices ? null : costOf(transcript, choice.prices),
    contamination: contaminationLines(contamination),
    bypassedSearchTools: bypassedSearchTools(contamination),
  };
}

function costOf(transcript: Transcript<unknown> | undefined, prices: Prices | undefined): number | null {
  if (!prices) return transcript?.costUsd ?? null;
  return transcript?.tokens ? costAt(prices, transcript.tokens) : null;
}

function claimOf({ isCommand }: Driver, { exitCode, progress }: Started): AgentRun["claim"] {
  if (isCommand) return exitCode === 0 ? "done" : "failed";
  return progress.result && !progress.result.error ? claimIn(progress.lastWords) : null;
}

/** Undefined where the agent left none that can be read. */
async function transcriptIn<Kept>(
  paths: readonly string[],
  keep: (call: ToolCall) => Kept,
): Promise<Transcript<Kept> | undefined> {
  try {
    return await readTranscript(paths, keep);
  } catch (error) {
    if (error instanceof PdeskError) return undefined;
    throw error;
  }
}

/** One more prompt in the conversation of a run that has ended. Its record is read, and not kept. */
async function resumeAgent(
  driver: Driver,
  choice: AgentChoice,
  earlier: Assignment & Pick<LaunchContext, "home" | "session">,
  prompt: string,
  timeoutMs: number,
): Promise<Reply> {
  const { env, workspace, home, session, signal } = earlier;
  const providers = await lendLogins(driver.providers({ ...choice.env, ...env }), timeoutMs, signal);
  await using scratch = scratchFolder();
  const record = scratch.path;
  // The record keeps a line of JSON apart from other text, and a plain answer may be made of both.
  let printed = "";
  const { fault, timedOut, exitCode, lastWords } = await startAgent(driver, choice, {
    ...{ prompt, env, workspace, session, record, providers, timeoutMs, signal },
    earlierHome: home,
    enough: isRefused,
    onStdout(line) {
      if (printed.length < MOST_PRINTED) printed += `${line}\n`;
    },
  });
  const failed = fault !== undefined || timedOut || (driver.isCommand && exitCode !== 0);
  const answer = failed ? "" : driver.isCommand ? ((await lastMessageIn(record)) ?? printed) : lastWords;
  return {
    ...{ fault, timedOut },
    answer: maskText(KNOWN.find, answer).trim().slice(0, LONGEST_MESSAGE).toWellFormed(),
    ...(await spentSince(earlier.record, record, choice.prices)),
  };
}

/** Undefined where a command printed no transcript. The sessions that it saved also hold what it said before. */
async function lastMessageIn(record: string): Promise<string | undefined> {
  const files = [PRINTED_RECORDS, PRINTED_TEXT].map((name) => join(record, name));
  const printed = transcriptsAmong(files).map(({ file }) => file);
  if (printed.length === 0) return undefined;
  return (await transcriptIn(printed, () => null))?.lastMessages.at(-1) ?? "";
}

/** Some agents' totals run on through a resume and some start again. Read together, the two records count once. */
async function spentSince(
  before: string,
  record: string,
  prices: Prices | undefined,
): Promise<Pick<Reply, "tokens" | "costUsd">> {
  const first = await transcriptIn([before], () => null);
  const both = await transcriptIn(first ? [before, record] : [record], () => null);
  const tokens = (both?.tokens?.total ?? 0) - (first?.tokens?.total ?? 0);
  // ACP's cost is meant to be the session's, but an adapter may start it again, and nothing shows which it did.
  const isPriced =
    prices || (first?.costUsd !== null && !first?.files.some(({ format }) => format === "acp"));
  const costUsd = isPriced ? (costOf(both, prices) ?? 0) - (costOf(first, prices) ?? 0) : 0;
  return { tokens: tokens > 0 ? tokens : null, costUsd: costUsd > 0 ? roundedCost(costUsd) : null };
}

/** Sends one short prompt from a trial's environment. Throws exit 3 if no answer comes. */
export async function checkLogin(
  driver: Driver,
  choice: AgentChoice,
  { env, signal, needsMcp }: Pick<Assignment, "env" | "signal"> & Pick<LaunchContext, "needsMcp">,
): Promise<void> {
  if (driver.isCommand) return;
  const providers = await lendLogins(driver.providers({ ...choice.env, ...env }), CHECK_LIMIT_MS, signal);
  await using workspace = scratchFolder();
  const { fault } = await startAgent(driver, choice, {
    ...{ env, signal, needsMcp, providers },
    prompt: CHECK_PROMPT,
    workspace: workspace.path,
    timeoutMs: CHECK_LIMIT_MS,
    enough: (progress) => progress.result !== undefined || isRefused(progress),
  });
  if (fault)
    throw environmentError(CHECK_ERRORS[fault.code] ?? "no_model", faultText(fault), faultRemedy(fault));
}

/** Left alone, an agent retries a refused key for minutes. */
function isRefused({ retrying }: Progress): boolean {
  return (retrying?.count ?? 0) >= STALL_RETRIES;
}

interface StartRequest
  extends Omit<Assignment, "record">,
    Pick<Supervision, "enough" | "onStdout">,
    Pick<LaunchContext, "needsMcp" | "session"> {
  /** The HOME of the run that this one goes on with. */
  earlierHome?: string;
  /** Without it, nothing is kept. */
  record?: string;
  /** With their logins lent. */
  providers: readonly Provider[];
}

interface Started extends Supervised {
  fault: Fault | undefined;
  home: string;
  /** What it was given to read besides its own folders. */
  readable: string[];
  refusedHosts: string[];
  lastWords: string;
}

/** Starts an agent in a new HOME or an earlier one, and waits for its end. Secrets are masked even when it is cut short. */
async function startAgent(driver: Driver, choice: AgentChoice, request: StartRequest): Promise<Started> {
  const { workspace, record, earlierHome, timeoutMs, enough, onStdout, signal } = request;
  signal.throwIfAborted();
  await using held = new AsyncDisposableStack();
  const scratch = (request.keptIn ?? held).use(scratchFolder());
  // What it prints reaches the record only once it is masked, so that no kill can leave a secret there.
  const [home, output] = [earlierHome ?? join(scratch.path, "home"), join(scratch.path, "output")];
  mkdirSync(output);
  await request.fillHome?.(home, workspace, signal);
  const enclosure = request.enclosure ?? held.use(await choice.confinement.enclose());
  const { env, launch, progress, readable, ...made } = await setUpAgent(
    driver,
    choice,
    request,
    home,
    enclosure,
  );
  if (earlierHome) bringHomeBack(home);
  const command = { ...made.command, folder: scratch.path };
  request.searchFailed?.then((reason) => progress.lostMcp("search", reason));

  remember(secretsInEnvironment({ ...env, ...launch.env }));
  const endsWithResult = !driver.isCommand;
  const supervised = supervise({
    launch,
    command,
    progress,
    output,
    timeoutMs,
    endsWithResult,
    enough,
    onStdout,
    signal,
  });
  await Promise.allSettled([supervised]);
  rememberKeyFiles(workspace);
  if (record !== undefined) {
    await copySessions(home, output);
    await copyFolderMasked(output, record, soonAfter(signal)).catch((error: unknown) => {
      signal.throwIfAborted();
      throw error;
    });
  }
  if (request.keptIn) setHomeAside(home);
  signal.throwIfAborted();
  const ending = await supervised;
  const found = endingFault(ending);
  const fault = found && faultOf(driver, found.kind, found.text ?? "");
  const stdout = join(output, PRINTED_TEXT);
  const said =
    progress.lastWords || (driver.isCommand && existsSync(stdout) ? readFileSync(stdout, "utf8") : "");
  return {
    ...ending,
    fault,
    home,
    readable,
    refusedHosts: enclosure.refusedHosts(),
    lastWords: maskKnown(said),
  };
}

/** A run that is stopped still keeps its record, unless that is so large that masking it would hold up the stop. */
function soonAfter(signal: AbortSignal): AbortSignal {
  return signal.aborted ? AbortSignal.timeout(MASKING_AFTER_STOP_MS) : signal;
}

/** Copies the sessions that were saved under a HOME. A link is not followed: the agent may have made it. */
async function copySessions(home: string, into: string): Promise<void> {
  let room = MOST_SESSION_BYTES;
  for (const { id, home: own, sessions } of KNOWN_AGENTS) {
    const folder = join(home, own.folder, sessions.folder);
    if (!existsSync(folder) || realpathSync(folder) !== folder || !lstatSync(folder).isDirectory()) continue;
    for (const { path, stats } of changedSince(folder, 0)) {
      const copyPath = sessions.copyPath(relative(folder, path));
      if (copyPath === undefined || !stats.isFile() || stats.size > room) continue;
      room -= stats.size;
      const copy = join(into, id, copyPath);
      mkdirSync(dirname(copy), { recursive: true });
      await (sessions.copy ?? copyFileSync)(path, copy);
    }
  }
}
