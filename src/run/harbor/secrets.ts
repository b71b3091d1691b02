import { basename } from "node:path";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import type { ScenarioSource } from "../../serve/scenario/scenario-file.ts";
import { usageError } from "../../system/error.ts";
import { overlappingPieces } from "../../system/secrets/files.ts";
import {
  isLiveKey,
  isSecret,
  issuedKeysIn,
  type Secret,
  secretsInCommand,
  secretsInEnvironment,
  secretsInSource,
} from "../../system/secrets/find.ts";
import { KNOWN } from "../../system/secrets/known.ts";
import { nameList } from "../../system/text/name-list.ts";
import type { Carried } from "./carry.ts";
import type { FileSet } from "./file-set.ts";

const LONGEST_KEY = 2 ** 13;
/** A larger file is data, in which a word such as `token` says little. */
const LARGEST_SOURCE = 2 ** 18;

export interface ExportContents extends Pick<Carried, "published" | "docs"> {
  source: ScenarioSource;
  arms: readonly ScenarioArm[];
  /** Every file of the export but pdesk itself. */
  files: FileSet;
  /** What `setup` printed. */
  account: Record<string, string>;
  /** The user has said that the keys in the files open only the test server. */
  hasTestKeys: boolean;
}

/** What may be a secret, and the file that holds it. `what` names it in an error. */
interface Suspect {
  key: string;
  file: string;
  what: string;
}

/**
 * An export is sent to a cloud, and often published. Its files must run as they are, so one that holds a secret is
 * refused and not masked.
 */
export async function refuseSecrets(contents: ExportContents, signal: AbortSignal): Promise<void> {
  const unpublished = await unpublishedKeys(contents, signal);
  const { api, setup, teardown } = contents.source.config;
  const inCommands = [api?.command, setup, teardown].flatMap((line) => secretsInCommand(line ?? ""));
  // A server that starts anew in each container may have keys that open nothing else, which only the user can
  // know. A key that only a command spells out can come from a variable.
  const mayBeServers = ({ key, file }: Suspect): boolean =>
    api?.command !== undefined &&
    !isLiveKey(key) &&
    (!inCommands.some(({ value }) => value === key) ||
      unpublished.some((other) => other.key === key && other.file !== file));
  const refused = unpublished.find((suspect) => !mayBeServers(suspect));
  if (refused) {
    const remedy = "Read it from a variable that you pass with --env, or move the file out of the scenario.";
    throw usageError("secret_in_export", `${refused.what} is in ${refused.file}.`, remedy);
  }
  const holders = [...new Set(unpublished.map(({ file }) => file))];
  if (holders.length > 0 && !contents.hasTestKeys)
    throw usageError(
      "secret_in_export",
      `The tasks would hold keys, in ${nameList(holders)}.`,
      "If those open only the test server that api.command starts, add --test-keys. Otherwise pass them with --env.",
    );
}

/** Leaves out a key that the published docs hold too, as an example. It refuses the value of a variable at once. */
async function unpublishedKeys(
  { arms, files, published, docs, account }: ExportContents,
  signal: AbortSignal,
): Promise<Suspect[]> {
  const variables = [process.env, ...arms.map(({ env }) => env)].flatMap(secretsInEnvironment);
  // A region or an id is masked with the rest of an account, and is no reason to refuse.
  const isKey = ({ name, value }: Secret): boolean => !Object.hasOwn(account, name) || isSecret(name, value);
  const examples = new Set<string>();
  const suspects = new Map<string, Suspect>();
  for await (const { file, origin, bytes } of contentsOf(files, signal)) {
    const known = KNOWN.find(bytes, isKey).map(({ secret }) => secret);
    const own = variables.find(({ value }) => known.some((secret) => secret.value === value));
    if (own) {
      const remedy = `Have it read the variable instead, and pass --env ${own.name}. If that is no secret, unset it for the export.`;
      throw usageError("secret_in_export", `The value of ${own.name} is in ${file}.`, remedy);
    }
    const isSource = bytes.length < LARGEST_SOURCE && !docs.has(origin) && !published.has(origin);
    const text = bytes.toString();
    const described = (secrets: Secret[], what: (secret: Secret) => string): [string, string][] =>
      secrets.map((secret) => [secret.value, what(secret)]);
    for (const [key, what] of [
      ...described(known, ({ name }) =>
        Object.hasOwn(account, name) ? `The ${name} that setup prints` : `The secret ${name}`,
      ),
      ...described(issuedKeysIn(text), () => "What looks like a key"),
      ...described(isSource ? secretsInSource(text) : [], () => "What looks like a password"),
    ]) {
      if (published.has(origin)) examples.add(key);
      else suspects.getOrInsert(`${file}\0${key}`, { key, file, what });
    }
  }
  return [...suspects.values()].filter(({ key }) => !examples.has(key));
}

/** Each once, though it goes into every task. A large file comes in pieces. */
async function* contentsOf(
  files: FileSet,
  signal: AbortSignal,
): AsyncGenerator<{ file: string; origin: string; bytes: Buffer }> {
  const seen = new Set<string>();
  for (const [path, content] of files) {
    const origin = typeof content === "string" ? content : content.from;
    if (seen.has(origin) || (typeof content !== "string" && content.link !== undefined)) continue;
    seen.add(origin);
    if (typeof content === "string")
      yield { file: `the task's ${basename(path)}`, origin, bytes: Buffer.from(content) };
    else
      for await (const bytes of overlappingPieces(origin, Math.max(KNOWN.reach(), LONGEST_KEY), signal))
        yield { file: origin, origin, bytes };
  }
}
