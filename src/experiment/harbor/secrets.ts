import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { inherited } from "../../acceptance/environment.ts";
import { usageError } from "../../formats/error.ts";
import { nameList } from "../../formats/name-list.ts";
import type { ScenarioArm } from "../../scenarios/arms.ts";
import type { ScenarioSource } from "../../scenarios/scenario-file.ts";
import { secretsInEnvironment } from "../../secrets/find.ts";
import { issuedKeysIn } from "../../secrets/mask.ts";
import type { Carried } from "./carry.ts";
import type { FileSet } from "./file-set.ts";

/** A larger file is data, and is searched only for the values that are known. */
const LARGEST_TEXT = 16 * 2 ** 20;

export interface Exposure {
  source: ScenarioSource;
  arms: readonly ScenarioArm[];
  /** Every file of the export but pdesk itself. */
  files: FileSet;
  published: Carried["published"];
  /** What `setup` printed. */
  account: Record<string, string>;
}

/** An export is sent to a cloud, and often published. It gives a warning for what may be a test server's own key. */
export function refuseSecrets({ source, arms, files, published, account }: Exposure): string[] {
  const known = [inherited(() => true), ...arms.map(({ env }) => env)].flatMap(secretsOf);
  const printed = secretsOf(account);
  const examples = new Set<string>();
  const suspects: { key: string; file: string; what: string }[] = [];
  for (const { file, origin, bytes } of contentsOf(files)) {
    const found = known.find(({ secret }) => bytes.includes(secret));
    if (found) {
      const remedy = `Have it read the variable instead, and pass --env ${found.name}. If that is no secret, unset it for the export.`;
      throw usageError("secret_in_export", `The value of ${found.name} is in ${file}.`, remedy);
    }
    const held = [
      ...printed
        .filter(({ secret }) => bytes.includes(secret))
        .map(({ name, secret }) => ({ key: secret, what: `The ${name} that setup prints` })),
      ...issuedKeysIn(bytes.length > LARGEST_TEXT ? "" : bytes.toString()).map((key) => ({
        key,
        what: "What looks like a key",
      })),
    ];
    for (const { key, what } of held) {
      if (published.has(origin)) examples.add(key);
      else suspects.push({ key, file, what });
    }
  }

  const unpublished = suspects.filter(({ key }) => !examples.has(key));
  const [first] = unpublished;
  if (!first) return [];
  // The server starts anew in each container, so its keys open nothing else.
  if (source.config.api?.command !== undefined) {
    const holders = nameList([...new Set(unpublished.map(({ file }) => file))]);
    return [`The tasks hold keys, in ${holders}. Share them only if those work on the test server alone.`];
  }
  const remedy = "Read it from a variable that you pass with --env, or move the file out of the scenario.";
  throw usageError("secret_in_export", `${first.what} is in ${first.file}.`, remedy);
}

function secretsOf(variables: Record<string, string>): { name: string; secret: string }[] {
  return Object.entries(variables).flatMap(([name, value]) =>
    secretsInEnvironment({ [name]: value }).map((secret) => ({ name, secret })),
  );
}

/** Each once, though it goes into every task. */
function* contentsOf(files: FileSet): Generator<{ file: string; origin: string; bytes: Buffer }> {
  const seen = new Set<string>();
  for (const [path, content] of files) {
    const origin = typeof content === "string" ? content : content.from;
    if (seen.has(origin)) continue;
    seen.add(origin);
    if (typeof content === "string")
      yield { file: `the task's ${basename(path)}`, origin, bytes: Buffer.from(content) };
    else yield { file: origin, origin, bytes: readFileSync(origin) };
  }
}
