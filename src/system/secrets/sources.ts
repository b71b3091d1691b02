import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { orElse } from "../or-else.ts";
import { readTextFile } from "../text/text-file.ts";
import { type Secret, secretsInDotenv, secretsInEnvironment, secretsInSettings } from "./find.ts";
import { remember } from "./known.ts";

const DOTENV = /^\.env(rc)?(\.(?!example$|sample$|template$).+)?$|\.env$|^\.dev\.vars$/;
const KEY_FILE = /^\.(npmrc|pypirc|yarnrc\.yml)$|\.(pem|key)$|^id_(rsa|ecdsa|ed25519)$/;
const NOT_THE_APPS = /^(node_modules|site-packages|vendor|\.git)$|\.(trial|checks)$/;
const MOST_FOLDERS = 2000;
const MOST_KEYS = 1000;
const LONGEST_KEY = 2 ** 14;

/** Whether a file of this name is one for keys and logins. */
export function isKeyFile(name: string): boolean {
  const lower = name.toLowerCase();
  return (
    DOTENV.test(lower) || KEY_FILE.test(lower) || /^\.(netrc|pgpass|htpasswd|git-credentials)$/.test(lower)
  );
}

/** What the user's shell gave pdesk. This comes before anything is printed. */
export function rememberEnvironment(): void {
  remember(secretsInEnvironment(process.env).filter(({ value }) => !isInOwnPath(value)));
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

/** As with `PROJECT_KEY=acme-docs` in a checkout of that name. A mask would spoil every path that pdesk prints. */
function isInOwnPath(value: string): boolean {
  return orElse(() => process.cwd(), "").includes(value);
}
