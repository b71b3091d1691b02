import { homedir } from "node:os";
import { environmentError, type PdeskError, reasonOf } from "../../system/error.ts";
import { asObject, type JsonObject, parseJson } from "../../system/json.ts";
import { orElse } from "../../system/or-else.ts";
import type { Environment } from "../../system/process/environment.ts";
import { runTrusted } from "../../system/process/run-trusted.ts";
import { secretsInLogin } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { duration } from "../../system/text/duration.ts";
import { type Provider, readSettings } from "./provider.ts";

/** An agent tries to renew its token this long before the end, and in a trial it cannot. */
export const RENEWS_EARLY_MS = 5 * 60_000;

const HELPER_MS = 60_000;

/** What lets an agent in. pdesk only reads logins: it renews none, and no refresh token reaches a trial. */
export interface Login {
  /** Its kind and source, as in "the API key in ANTHROPIC_API_KEY". */
  name: string;
  /** Milliseconds since the epoch. Absent for a login with no end, and NaN for one whose end is not stated. */
  endsAt?: number;
  /** What to use in its place when it does not last. */
  remedy?: string;
  /** For a login that is not in the provider's variables. It is asked afresh for each run of the agent. */
  lend?(signal: AbortSignal): Promise<Loan>;
}

/** For a server that lets anyone in. */
export const NONE_NEEDED: Login = { name: "no login, since it asks for none" };

/** The part of a login that one trial is given. */
export interface Loan extends Pick<Login, "endsAt"> {
  env?: Environment;
  /** By their paths from the trial's HOME. */
  files?: Record<string, JsonObject>;
}

/** The providers with their logins in them. Throws exit 3 where a login would end within `ms`. */
export function lendLogins(
  providers: readonly Provider[],
  ms: number,
  signal: AbortSignal,
): Promise<Provider[]> {
  return Promise.all(
    providers.map(async (provider) => {
      const { login } = provider;
      if (!login) return provider;
      const { endsAt, env, files }: Loan = (await login.lend?.(signal)) ?? login;
      if (endsAt !== undefined && !(endsAt > Date.now() + ms))
        throw environmentError(
          "login_ends",
          `The agent's login, ${login.name}, ${endText(endsAt)}. It must last ${duration(ms)}, and pdesk never renews a login.`,
          login.remedy ?? "Use a key that does not expire.",
        );
      return { ...provider, env: { ...provider.env, ...env }, settings: { ...provider.settings, ...files } };
    }),
  );
}

export function endText(endsAt: number): string {
  if (Number.isNaN(endsAt)) return "does not say when it ends";
  return endsAt > Date.now() ? `ends in ${duration(endsAt - Date.now())}` : "has ended";
}

/** Empty where there is no such file, or no JSON in it. All its tokens are masked from then on, lent or not. */
export function readLogin(path: string): JsonObject {
  const stored = orElse(() => readSettings(path), {});
  remember(secretsInLogin(stored));
  return stored;
}

/** A login that an agent keeps in a file. `loanOf` gives a trial's part of it, if the file holds such a login. */
export function storedLogin(
  kind: string,
  path: string,
  remedy: string,
  loanOf: (stored: JsonObject) => Loan | undefined,
): Login | undefined {
  const [name, first] = [`${kind} in ${path}`, loanOf(readLogin(path))];
  if (!first) return undefined;
  return {
    name,
    endsAt: first.endsAt,
    remedy,
    // The user's own agent may have renewed it meanwhile.
    async lend() {
      const loan = loanOf(readLogin(path));
      if (loan) return loan;
      throw environmentError("not_logged_in", `The agent's login, ${name}, is gone.`, remedy);
    },
  };
}

/**
 * A command of the user's that prints a key. It needs the user's own files and network, so pdesk runs it outside the
 * trial. Attempts that begin together share one call.
 */
export function keyCommand(
  setting: string,
  argv: string[],
  cwd = homedir(),
): (signal: AbortSignal) => Promise<string> {
  let last: { at: number; key: Promise<string> } | undefined;
  const failed = (how: string): PdeskError =>
    environmentError("not_logged_in", `${setting} ${how}.`, "Check that it prints a key when you run it.");

  async function run(signal: AbortSignal): Promise<string> {
    const { code, stdout } = await runTrusted({
      argv,
      cwd,
      env: process.env,
      timeoutMs: HELPER_MS,
      signal,
    }).catch((error: unknown) => {
      signal.throwIfAborted();
      throw failed(`did not start: ${reasonOf(error)}`);
    });
    if (code !== 0) throw failed(code === null ? "did not end in time" : `ended with status ${code}`);
    const key = stdout.trim();
    if (!/^[\x20-\x7e]+$/.test(key)) throw failed("did not print a key on one line");
    return key;
  }

  return (signal) => {
    if (!last || Date.now() - last.at > HELPER_MS) last = { at: Date.now(), key: run(signal) };
    return last.key;
  };
}

/** When a token ends, if it is a JWT that says. */
export function endOfToken(token: unknown): number | undefined {
  const { exp } = asObject(parseJson(Buffer.from(String(token).split(".")[1] ?? "", "base64url").toString()));
  return typeof exp === "number" ? exp * 1000 : undefined;
}

/** The first of these variables that is set, each with the kind of login that it holds. */
export function loginIn(env: Environment, kinds: Record<string, string>): Login | undefined {
  const name = Object.keys(kinds).find((each) => env[each]);
  return name === undefined
    ? undefined
    : { name: `${kinds[name]} in ${name}`, endsAt: endOfToken(env[name]) };
}
