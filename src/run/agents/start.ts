import { copyFileSync, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { copyFolderMasked } from "../../system/secrets/files.ts";
import { secretsInEnvironment } from "../../system/secrets/find.ts";
import { maskKnown, remember } from "../../system/secrets/known.ts";
import { rememberKeyFiles } from "../../system/secrets/sources.ts";
import type { AgentChoice, Assignment } from "./agent.ts";
import { changedSince } from "./changed-files.ts";
import type { Driver, Setting } from "./driver.ts";
import { endingFault } from "./ending.ts";
import { type Fault, faultOf } from "./faults.ts";
import { KNOWN_AGENTS } from "./index.ts";
import type { Provider } from "./provider.ts";
import { setUpAgent } from "./set-up.ts";
import { PRINTED_TEXT, type Supervised, type Supervision, supervise } from "./supervise.ts";

const STOP_MS = 2000;
const MOST_BYTES = 2 ** 30;

interface StartRequest
  extends Omit<Assignment, "record">,
    Pick<Supervision, "enough">,
    Pick<Setting, "needsMcp"> {
  /** Without it, nothing is kept. */
  record?: string;
  /** With their logins lent. */
  providers: readonly Provider[];
}

export interface Started extends Supervised {
  fault: Fault | undefined;
  home: string;
  /** What it was given to read besides its own folders. */
  readable: string[];
  refusedHosts: string[];
  lastWords: string;
}

/** One life of an agent, in a new HOME. Secrets are masked even when it is cut short. */
export async function startAgent(
  driver: Driver,
  choice: AgentChoice,
  request: StartRequest,
): Promise<Started> {
  const { workspace, record, timeoutMs, enough, signal } = request;
  signal.throwIfAborted();
  await using scratch = scratchFolder();
  // What it prints reaches the record only once it is masked, so that no kill can leave a secret there.
  const [home, output] = [join(scratch.path, "home"), join(scratch.path, "output")];
  mkdirSync(output);
  await using held = new AsyncDisposableStack();
  const enclosure = request.enclosure ?? held.use(await choice.confinement.enclose());
  const { env, launch, progress, readable, ...made } = await setUpAgent(
    driver,
    choice,
    request,
    home,
    enclosure,
  );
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
    signal,
  });
  await Promise.allSettled([supervised]);
  rememberKeyFiles(workspace);
  if (record !== undefined) {
    copySessions(home, output);
    await copyFolderMasked(output, record, soonAfter(signal)).catch((error: unknown) => {
      signal.throwIfAborted();
      throw error;
    });
  }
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
  return signal.aborted ? AbortSignal.timeout(STOP_MS) : signal;
}

/** Copies the sessions that were saved under a HOME. A link is not followed: the agent may have made it. */
function copySessions(home: string, into: string): void {
  let room = MOST_BYTES;
  for (const { id, home: own, sessions } of KNOWN_AGENTS) {
    const folder = join(home, own.folder, sessions.folder);
    if (!existsSync(folder) || realpathSync(folder) !== folder || !lstatSync(folder).isDirectory()) continue;
    for (const { path, stats } of changedSince(folder, 0)) {
      const copyPath = sessions.copyPath(relative(folder, path));
      if (copyPath === undefined || !stats.isFile() || stats.size > room) continue;
      room -= stats.size;
      const copy = join(into, id, copyPath);
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(path, copy);
    }
  }
}
