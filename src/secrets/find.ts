import { existsSync } from "node:fs";
import { isObject } from "../formats/json.ts";

const SECRET_NAME =
  /(KEYS?|TOKEN|SECRETS?|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|COOKIE|HEADERS|(^|_)(AUTH(ORIZATION)?|PASS|PAT))($|_)/i;
/** These say something about a secret, and are none. */
const ABOUT_ONE = /_(MODE|TYPE|METHOD|NAME|FILE|PATH|DIR|SOCK|PROVIDER|LIMIT|STYLE|FORMAT)$/i;
const ISSUED =
  /^(sk-|[sr]k_(live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|npm_|eyJ)\S{12,}$/;
const IN_URL = /(?<=:\/\/)([^\s/:@]*)(?::([^\s/@]+))?@/g;
const IN_SETTINGS =
  /(?:token|password|_auth|authIdent|^BUNDLE_\w+__\w+)["']?\s*[=:>]\s*["']?([^\s"'<,}]+)/gim;

/** Masking a shorter value would damage files that have those characters by chance. */
export const SHORTEST_SECRET = 8;

/** Masking a stand-in such as `ollama` or `password` would damage every file that has the word. */
function couldBeOne(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !/^([a-z]{1,11}|[A-Z]{1,11}|\d{1,11}|\$\{.*)$/.test(value);
}

export function secretsInEnvironment(env: Record<string, string>): string[] {
  return Object.entries(env)
    .flatMap(([name, value]) => {
      const isAddress = /^https?:\/\//.test(value) || (value.startsWith("/") && existsSync(value));
      if (!ISSUED.test(value) && (isAddress || ABOUT_ONE.test(name) || !SECRET_NAME.test(name)))
        return inUrls(value);
      // A header's value, or a token after its scheme, may be shown without the rest.
      const parts = value.match(/(?<=(?:Bearer|Basic) +|(?:key|token|secret)[\w-]*: *)\S+$/gim) ?? [];
      return [value.trim(), ...parts];
    })
    .filter(couldBeOne);
}

export function secretsInSettings(text: string): string[] {
  return [...inUrls(text), ...Array.from(text.matchAll(IN_SETTINGS), ([, value = ""]) => value)].filter(
    couldBeOne,
  );
}

export function secretsInLogin(stored: unknown): string[] {
  if (!isObject(stored)) return [];
  return Object.entries(stored).flatMap(([name, value]) => {
    if (typeof value !== "string") return secretsInLogin(value);
    return SECRET_NAME.test(name) && couldBeOne(value) ? value : [];
  });
}

function inUrls(text: string): string[] {
  return [...text.matchAll(IN_URL)].flatMap(([, user = "", password]) =>
    password === undefined ? (user.length >= 16 ? user : []) : [password, `${user}:${password}`],
  );
}
