import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { inherited } from "../acceptance/environment.ts";
import { scratchFolder } from "../process/scratch-folder.ts";
import { SHORTEST_SECRET, secretsInEnvironment, secretsInSettings } from "../secrets/find.ts";
import { maskerFor, maskText } from "../secrets/masker.ts";
import { scrubFolder } from "../secrets/scrub.ts";
import type { AgentChoice, Assignment } from "./agent.ts";
import type { Driver } from "./driver.ts";
import { endingFault } from "./ending.ts";
import { type Fault, faultOf } from "./faults.ts";
import { furnish } from "./furnish.ts";
import { lendLogins } from "./logins/files.ts";
import { searchKeys } from "./search-key.ts";
import { copySessions } from "./session-files.ts";
import { PRINTED_TEXT, type Supervised, type Supervision, supervise } from "./supervise.ts";

export interface Errand extends Omit<Assignment, "record">, Pick<Supervision, "enough"> {
  /** Without it, nothing is kept. */
  record?: string;
  /** The agent gets the refresh token, and the user's login gets what it makes of that. */
  renewsLogin?: boolean;
}

export interface Started extends Supervised {
  fault: Fault | undefined;
  home: string;
  /** What it was given to read besides its own folders. */
  readable: string[];
  maskedFiles: string[];
  refusedHosts: string[];
  lastWords: string;
  mask(text: string): string;
}

/** One life of an agent, in a new HOME. Secrets are masked even when it is cut short. */
export async function startAgent(driver: Driver, choice: AgentChoice, errand: Errand): Promise<Started> {
  const { workspace, record, timeoutMs, enough, signal } = errand;
  signal.throwIfAborted();
  await using scratch = scratchFolder();
  // What it prints reaches the record only once it is masked, so that no kill can leave a secret there.
  const [home, output] = [join(scratch.path, "home"), join(scratch.path, "output")];
  mkdirSync(output);
  await using held = new AsyncDisposableStack();
  const enclosure = errand.enclosure ?? held.use(await choice.confinement.enclose());
  const { env, settings, launch, progress, readable, ...made } = await furnish(
    driver,
    choice,
    errand,
    home,
    enclosure,
  );
  const command = { ...made.command, folder: scratch.path };
  const lent = lendLogins(driver, env, home, errand);
  errand.searchFailed?.then((reason) => progress.lostMcp("search", reason));

  const since = Date.now();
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
  const secrets = [
    ...secretsInEnvironment(env),
    ...Object.values(errand.secrets ?? {}).filter(({ length }) => length >= SHORTEST_SECRET),
    ...searchKeys(),
    ...(choice.confinement.kind === "none" ? secretsWithinReach() : []),
    ...settings.flatMap(secretsInSettings),
    ...lent.secrets(),
  ];
  const masker = maskerFor(secrets.filter((secret) => !errand.taskText?.includes(secret)));
  const mask = (text: string): string => maskText(masker, text);
  const maskedFiles = scrubFolder(workspace, masker, since).map((path) => relative(workspace, path));
  if (record !== undefined) {
    copySessions(home, output);
    scrubFolder(output, masker);
    cpSync(output, record, { recursive: true });
  }
  signal.throwIfAborted();
  const ending = await supervised;
  const found = endingFault(ending);
  const fault = found && faultOf(driver, found.kind, mask(found.text ?? ""));
  const stdout = join(output, PRINTED_TEXT);
  const said =
    progress.lastWords || (driver.isCommand && existsSync(stdout) ? readFileSync(stdout, "utf8") : "");
  return {
    ...ending,
    fault,
    home,
    readable,
    maskedFiles,
    refusedHosts: enclosure.refusedHosts(),
    lastWords: mask(said),
    mask,
  };
}

/** With the user's rights, an agent can read these without being given them. */
function secretsWithinReach(): string[] {
  return secretsInEnvironment(
    inherited((name) => /(API_KEY|TOKEN|SECRET|SECRET_ACCESS_KEY|PASSWORD)$/.test(name)),
  );
}
