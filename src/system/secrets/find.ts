import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { isObject, parseJson } from "../json.ts";
import { orElse } from "../or-else.ts";
import { IN_CONTEXT, ISSUED_KEY, isRandom, kindOf, LONG_RUN, SHORTEST_SECRET, WORD } from "./looks.ts";

export interface Secret {
  /** What its mask will say: the variable that holds it, or its kind. */
  name: string;
  value: string;
  /** A word or an address, which pdesk's own records may hold by chance. It is masked only in what others wrote. */
  isPlain?: boolean;
}

const SECRET_NAME = new RegExp(
  `(?:${WORD}s?|cookie|headers|authorization|(?:^|_)(?:pass|pat|sig)|_(?:sk|pwd))(?:$|[_-])`,
  "i",
);
/** These say something about a secret, and are none. */
const ABOUT_ONE =
  /[_-](mode|type|method|name|file|path|dir|sock|endpoint|provider|limit|style|format|host|domain|region|scheme|algorithm|prefix|issuer|audience|scopes?)$|^GIT_CONFIG_KEY_/i;
const ENDS_IN_WORD = new RegExp(`${WORD}$`, "i");

/** A URL, a host of this machine or its network, or a path. The group is the path. */
const ADDRESS = /^(?:https?:\/\/[^/?@]*|(?:localhost|\d+(?:\.\d+){3})(?::\d+)?)?((?:\/[^?@]*)?)$/;
const URL_LOGIN = /(?<=:\/\/)([^\s/:@]*)(?::([^\s/@]+))?@/g;
const URL_PARAMETER = /[?&]([\w.-]+)=([^\s&#"']+)/g;
const ASSIGNMENT = /(?<![\w-])([A-Za-z_]\w*)=(?:'([^']*)'|"([^"$`]*)"|([^\s"'$`;&|<>()]+)(?![^\s;&|)]))/g;
const IN_SETTINGS =
  /(?:(?:token|password|_auth|authIdent|^BUNDLE_\w+__\w+)["']?\s*[=:>]\s*|(?<!\S)password\s+)["']?([^\s"'<,}]+)/gim;

const SPELT_OUT =
  /(passw(?:or)?d|secret|token|api[_-]?key)["']?\s?[:=]\s?(?:["']([^\s"'$]+)["']|([\w!@#%^*+/=~-]+)$)/gim;
const CURL = /\bcurl (?:[^\\\n]|\\.){1,2000}/gs;
/** A variable as `env` prints it, and a token as a header sends it. */
const SHOWN = /\b(?:([A-Z][A-Z\d_]{2,60})=\\*["']?|Bearer )([\w+/.~-]{16,2000}=*)/g;

/** Masking a stand-in such as `ollama` or `password` would damage every file that has the word. */
const STAND_IN = /^(?:[a-z]{1,11}|[A-Z]{1,11}|\d{1,11}|\$\{.*|<.*>)$/;
/** In an app's own settings these too, as `STORAGE_KEY=order-desk`, `API_KEY=your_key_here` and `AUTH=/v1/tokens`. */
const APP_STAND_IN =
  /^(?:(?=.{0,15}$)[a-z]+[ ._-][a-z]+|(?:your|change|replace)[a-z_ -]*|(?:\/(?:v\d|[a-z._-]+))+)$/i;
/** A mask, a key of the mock's, a row of one character, and a date, which every timestamp of that day holds. */
const NEVER_ONE = /^(?:MASKED|MSK~|\[masked|pdesk_(?:key|whsec|code|demo)_|(.)\1+$|\d{4}-\d\d-\d\d$)/;

function couldBeOne({ value }: Secret): boolean {
  return value.length >= SHORTEST_SECRET && !STAND_IN.test(value) && !NEVER_ONE.test(value);
}

/** Whether a variable's value must not be recorded. A password counts however short it is. */
export function isSecret(name: string, value: string): boolean {
  return secretsInEnvironment({ [name]: value }).length > 0 || /passw|secret|(^|_)pass$/i.test(name);
}

/** Variables that are named or shaped like a key, and the credentials in any URL or JSON. */
export function secretsInEnvironment(env: Record<string, string | undefined>): Secret[] {
  return Object.entries(env).flatMap(([name, value = ""]) => [
    ...secretsOf(name, value, isNamedSo(name) && !namesAField(name, value)),
    ...secretsInJson(name, value),
    ...secretsInHookUrl(name, value),
  ]);
}

/** What `setup` prints is an account's, so a value counts whatever its name. */
export function secretsInAccount(variables: Record<string, string>): Secret[] {
  return Object.entries(variables).flatMap(([name, value]) => {
    if (value.length < SHORTEST_SECRET || NEVER_ONE.test(value)) return [];
    const path = ADDRESS.exec(value)?.[1];
    const isAddress = path !== undefined && !path.split("/").some(readsAsKey);
    const isPlain = !isNamedSo(name) && (isAddress || /^[A-Z]?[a-z]{1,14}$/.test(value));
    return [{ name, value, isPlain }, ...secretsOf(name, value, true).filter((part) => part.value !== value)];
  });
}

/** The `NAME=VALUE` words of a line for the shell, but for those whose value the shell works out. */
export function assignmentsIn(line: string): [name: string, value: string][] {
  return Array.from(line.matchAll(ASSIGNMENT), ([, name = "", ...value]) => [name, value.join("")]);
}

/** `NAME=VALUE` words, flags such as `--token`, headers and URLs in a line for the shell. */
export function secretsInCommand(line: string): Secret[] {
  const assigned = assignmentsIn(line).flatMap(([name, value]) => secretsInEnvironment({ [name]: value }));
  const placed = IN_CONTEXT.flatMap(({ kind, pattern }) =>
    [...line.matchAll(pattern)]
      .map(([whole, before = ""]) => whole.slice(before.length))
      // What the shell expands, and a file that is named, are not the secret itself.
      .filter((value) => !/[$`(]|^[.~]{0,2}\//.test(value))
      .flatMap((value) => secretsOf(kind, value, true)),
  );
  return [...assigned, ...[...issuedKeysIn(line), ...inUrls("url", line)].filter(couldBeOne), ...placed];
}

/** The names differ from any variable's, as what an app calls `ACME_KEY` need not be the account's `ACME_KEY`. */
export function secretsInDotenv(text: string): Secret[] {
  return Object.entries(parseEnv(text))
    .flatMap(([name, value = ""]) => secretsOfApp(name, value))
    .map(({ name, value }) => ({ name: `dotenv_${name}`, value }));
}

/** What a transcript itself shows to be a secret. Its line breaks may be spelt out, as in JSON. */
export function secretsShownIn(json: string): Secret[] {
  const text = json.replace(/\\+[nr]/g, "\n");
  const shown = [...text.matchAll(SHOWN)].flatMap(([, name = "token", value = ""]) =>
    isNamedSo(name) && /\d/.test(value) ? secretsOfApp(name, value) : [],
  );
  // The beginning of a private key with no end would take the record's own quotes along.
  return [...shown, ...issuedKeysIn(text).filter(({ value }) => /^(?!-)|^[^"]*-----END.*-$/.test(value))];
}

/** Values that a script or a settings file spells out under a telling name. A word or a placeholder is none. */
export function secretsInSource(text: string): Secret[] {
  const spelt = [...text.matchAll(SPELT_OUT)].flatMap(([, name = "", ...value]) =>
    /\d/.test(value.join("")) ? secretsOfApp(name, value.join("")) : [],
  );
  const sent = (text.match(CURL) ?? []).flatMap(secretsInCommand).filter(({ value }) => /\d/.test(value));
  return [...spelt, ...sent, ...inUrls("url", text).filter(couldBeOne)];
}

/** In a package tool's settings, or a file of keys. */
export function secretsInSettings(text: string): Secret[] {
  const logins = Array.from(text.matchAll(IN_SETTINGS), ([, value = ""]) => ({
    name: "package_login",
    value,
  }));
  const issued = issuedKeysIn(text).flatMap(({ name, value }) => secretsOf(name, value, true));
  return [...issued, ...inUrls("package_login", text), ...logins.filter(couldBeOne)];
}

export function secretsInLogin(stored: unknown): Secret[] {
  if (!isObject(stored)) return [];
  return Object.entries(stored).flatMap(([name, value]) => {
    if (typeof value !== "string") return secretsInLogin(value);
    return SECRET_NAME.test(name) && couldBeOne({ name, value }) ? { name, value } : [];
  });
}

/** Only those that are one by their own shape, whatever stands around them. */
export function issuedKeysIn(text: string): Secret[] {
  return Array.from(text.matchAll(ISSUED_KEY), ({ 0: value, groups }) => ({ name: kindOf(groups), value }));
}

/** By its prefix, it opens a real account at a known service. The rest are of kinds that a test server makes too. */
export function isLiveKey(key: string): boolean {
  return issuedKeysIn(key).some(
    ({ name, value }) =>
      !/^(private_key|webhook_secret|jwt)$/.test(name) && !/^(.k_test_|sk-test)/.test(value),
  );
}

/** For a part of a URL's path, where nothing around it tells. Losing an id there costs little, so it is quick to say yes. */
export function readsAsKey(segment: string): boolean {
  const runs = segment.replace(/%[\da-f]{2}/gi, "-").split(/[-_.]/);
  return (
    issuedKeysIn(segment).length > 0 ||
    /^(?:[sprw]k|gh[pousr]|xox\w|whsec|pat|tok|token|key|secret)_\w{10}|\d:\w{8}/i.test(segment) ||
    runs.some((run) => run.length >= 24 || (run.length >= 12 && (run.match(/\d/g)?.length ?? 0) >= 3))
  );
}

function isNamedSo(name: string): boolean {
  return SECRET_NAME.test(name) && !ABOUT_ONE.test(name);
}

/** As in `SORT_KEY=created_at`, `CACHE_KEY=package.json` and `AUTH_HEADER=Authorization`, which any app may hold. */
function namesAField(name: string, value: string): boolean {
  return /_header$/i.test(name)
    ? /^(?=.{0,24}$)[A-Za-z][a-z]*(?:-[A-Za-z]+)*$/.test(value)
    : /_key$/i.test(name) && /^(?=.{0,16}$)[a-z]+[._/][a-z]+$/.test(value);
}

/** An agent names its variables freely, and `AUTH_HEADER=Authorization` must not put a mask on that word. */
function secretsOfApp(name: string, value: string): Secret[] {
  const isRandomRun = value.match(LONG_RUN)?.some((run) => run.length > value.length / 2 && isRandom(run));
  const isNamed = isNamedSo(name) && (ENDS_IN_WORD.test(name) || /\d/.test(value));
  return APP_STAND_IN.test(value) ? [] : secretsOf(name, value, isNamed || isRandomRun === true);
}

function secretsOf(name: string, text: string, isSaidToBe: boolean): Secret[] {
  const value = text.trim();
  const issued = issuedKeysIn(value).map((key) => key.value);
  const isWhole =
    (isSaidToBe && !/^https?:\/\//.test(value) && !(value.startsWith("/") && existsSync(value))) ||
    (issued[0] !== undefined && value.startsWith(issued[0]) && !/\s/.test(value));
  // A token after its scheme, a header's value and a line of a private key may each be shown without the rest.
  const parts = [
    ...(value.match(/(?<=(?:Bearer|Basic) +|(?:key|token|secret)[\w-]*: *)\S+$/gim) ?? []),
    ...(value.match(/^[\w+/=]{32,}$/gm) ?? []),
  ];
  const values = new Set([...(isWhole ? [value, ...parts] : []), ...issued]);
  const secrets = Array.from(values, (each) => ({
    name: each === value ? name : `${name}_part`,
    value: each,
  }));
  return [...secrets, ...inUrls(name, value)].filter(couldBeOne);
}

/** Settings in one variable, as in `CONFIG={"apiKey":"…"}`. */
function secretsInJson(variable: string, value: string): Secret[] {
  return secretsInLogin(value.trimStart().startsWith("{") ? parseJson(value) : undefined)
    .filter(({ name }) => ENDS_IN_WORD.test(name))
    .flatMap(({ name, value }) => secretsOfApp(`${variable}_${name}`, value));
}

/** Whoever has such an address can post to it, so its last part is the key. */
function secretsInHookUrl(name: string, url: string): Secret[] {
  const value = /hook/i.test(name) ? URL.parse(url)?.pathname.split("/").at(-1) : undefined;
  return value && readsAsKey(value) ? [{ name: `${name}_part`, value }] : [];
}

function inUrls(name: string, text: string): Secret[] {
  if (!text.includes("://")) return [];
  const logins = [...text.matchAll(URL_LOGIN)].flatMap(([, user = "", password]) => {
    if (password === undefined) return user.length >= 16 ? { name: `${name}_login`, value: user } : [];
    return [
      { name: `${name}_password`, value: password },
      { name: `${name}_login`, value: `${user}:${password}` },
    ];
  });
  const parameters = [...text.matchAll(URL_PARAMETER)].flatMap(([, key = "", value = ""]) =>
    isNamedSo(key) ? { name: `${name}_${key}`, value } : [],
  );
  return [...logins, ...parameters]
    .filter(({ value }) => !/\$[A-Z_{(]/.test(value))
    .flatMap((secret) => {
      const value = orElse(() => decodeURIComponent(secret.value), secret.value);
      return value === secret.value ? secret : [secret, { ...secret, value }];
    });
}
