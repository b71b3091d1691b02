import {
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { asObject, type JsonObject, parseJson } from "../../formats/json.ts";
import { type Secret, secretsInLogin } from "../../secrets/find.ts";
import type { Access } from "../driver.ts";
import type { Login } from "./login.ts";

const LARGEST = 2 ** 20;

/** Empty where there is no such file, or no JSON in it. */
export function readLogin(path: string): JsonObject {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size < LARGEST ? asObject(parseJson(readFileSync(path, "utf8"))) : {};
  } catch {
    return {};
  }
}

/** Gives a new HOME the logins that these variables do not replace. Call `secrets` once the agent has ended. */
export function lendLogins(
  { logins }: Access,
  env: Record<string, string>,
  home: string,
  { renewsLogin = false }: { renewsLogin?: boolean },
): { secrets(): Secret[] } {
  const lent = logins
    .filter((login) => !login.isReplacedBy(env))
    .map((login) => lendLogin(login, home, renewsLogin));
  return {
    secrets: () =>
      [
        ...lent.flatMap((login) => login.takeBack()),
        ...logins.map((login) => readLogin(login.source())),
      ].flatMap(secretsInLogin),
  };
}

interface LentLogin {
  /** The user's own and what the agent has left, for the secrets in them. Call it once the agent has ended. */
  takeBack(): JsonObject[];
}

/** Puts a copy of the user's login, if there is one, into a new HOME. */
function lendLogin(login: Login, home: string, toRenew: boolean): LentLogin {
  const stored = readLogin(login.source());
  const copy = join(home, login.target);
  if (Object.keys(stored).length > 0) {
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, JSON.stringify(toRenew ? login.forRenewal(stored) : login.forTrial(stored)), {
      mode: 0o600,
    });
  }
  return {
    takeBack() {
      const left = lstatSync(copy, { throwIfNoEntry: false })?.isFile() ? readLogin(copy) : {};
      const renewed = toRenew ? login.renewed(stored, left) : undefined;
      // If the user's own agent has written the file meanwhile, its tokens are the ones that it goes on with.
      if (renewed && Bun.deepEquals(readLogin(login.source()), stored))
        store(realpathSync(login.source()), renewed);
      return [stored, left];
    },
  };
}

function store(path: string, login: JsonObject): void {
  const draft = `${path}.${process.pid}.new`;
  writeFileSync(draft, JSON.stringify(login, null, 2), { mode: 0o600, flush: true });
  renameSync(draft, path);
}
