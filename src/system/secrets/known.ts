import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { orElse } from "../or-else.ts";
import { readTextFile } from "../text/text-file.ts";
import { type Secret, secretsInDotenv, secretsInEnvironment, secretsInSettings } from "./find.ts";
import { type Found, maskerFor, maskText } from "./masker.ts";

/**
 * Every secret whose value this process has met. Whoever meets one remembers it here, and the few places that
 * print or store mask by it, so nothing in between needs to know.
 */
export const KNOWN = maskerFor(secretsInEnvironment(process.env).filter(({ value }) => !isInOwnPath(value)));

/** Records are joined and counted by these, which a password that happens to be an arm's name must not change. */
const OWN_WORDS = new Set([
  "id",
  "evt",
  "format",
  "status",
  "kind",
  "scenario",
  "task",
  "arm",
  "mode",
  "trial",
  "log",
]);

const DOTENV = /^\.env(rc)?(\.(?!example$|sample$|template$).+)?$|\.env$|^\.dev\.vars$/;
const KEY_FILE = /^\.(npmrc|pypirc|yarnrc\.yml)$|\.(pem|key)$|^id_(rsa|ecdsa|ed25519)$/;
const NOT_THE_APPS = /^(node_modules|site-packages|vendor|\.git)$|\.(trial|checks)$/;
const MOST_FOLDERS = 2000;
const MOST_KEYS = 1000;
const LONGEST_KEY = 2 ** 14;

export function remember(secrets: readonly Secret[]): void {
  KNOWN.add(secrets);
}

/** An app gets an account's values back by name, so their names win over any other that the same values have. */
export function rememberAccount(secrets: readonly Secret[]): void {
  KNOWN.add(secrets, true);
}

/** What the `.env` and key files of a folder hold. Those nearest its top are read first. */
export function rememberKeyFiles(root: string): void {
  remember([
    ...secretsInKeyFiles(root)
      .filter(({ value }) => value.length <= LONGEST_KEY)
      .take(MOST_KEYS),
  ]);
}

function* secretsInKeyFiles(root: string): Generator<Secret> {
  const folders = [root];
  for (const folder of folders) {
    for (const entry of orElse(() => readdirSync(folder, { withFileTypes: true }), [])) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        if (!NOT_THE_APPS.test(entry.name) && folders.length < MOST_FOLDERS) folders.push(path);
        continue;
      }
      const secretsIn = DOTENV.test(entry.name)
        ? secretsInDotenv
        : KEY_FILE.test(entry.name) && secretsInSettings;
      // Reading a pipe could wait for ever.
      if (secretsIn)
        yield* secretsIn(orElse(() => (statSync(path).isFile() ? readTextFile(path, "keys", 1) : ""), ""));
    }
  }
}

/** In pdesk's own text, where a plain word is left alone. */
export function findKnown(bytes: Buffer): Found[] {
  return KNOWN.find(bytes, ({ isPlain }) => !isPlain);
}

export function maskKnown(text: string): string {
  return maskText(findKnown, text);
}

/** JSON data with the known secrets masked in its texts. */
export function maskKnownIn<Data>(data: Data): Data {
  const json = JSON.stringify(data) ?? "";
  return holdsKnown(json) ? JSON.parse(json, maskField) : data;
}

/** The same as one line of JSON. */
export function maskedJson(data: object): string {
  const json = JSON.stringify(data);
  return holdsKnown(json) ? JSON.stringify(data, maskField) : json;
}

export function holdsKnown(text: string): boolean {
  return findKnown(Buffer.from(text)).length > 0;
}

/** As with `PROJECT_KEY=acme-docs` in a checkout of that name. A mask would spoil every path that pdesk prints. */
function isInOwnPath(value: string): boolean {
  return orElse(() => process.cwd(), "").includes(value);
}

function maskField(key: string, value: unknown): unknown {
  return typeof value === "string" && !OWN_WORDS.has(key) ? maskKnown(value) : value;
}
