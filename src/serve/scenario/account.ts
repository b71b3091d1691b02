import { noteAccount } from "../../record/trial-secrets.ts";
import { environmentError } from "../../system/error.ts";
import { shellCommand } from "../../system/process/child.ts";
import { inherited } from "../../system/process/environment.ts";
import { lastWill } from "../../system/process/last-will.ts";
import { requirePosix } from "../../system/process/posix.ts";
import { lastWords, runToEnd } from "../../system/process/shell-run.ts";
import { secretsInAccount } from "../../system/secrets/find.ts";
import { rememberAccount } from "../../system/secrets/known.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import type { BackendSetting } from "../sandbox/api.ts";
import { type Variables, variablesIn } from "./variables.ts";

const LIMIT_SECONDS = 600;

export interface AccountCommands {
  setup?: string;
  teardown?: string;
  cwd: string;
  apiUrl: string | undefined;
}

export interface Account extends AsyncDisposable {
  variables: Variables;
}

/** Runs `setup` now and `teardown` on disposal. A setup that fails halfway is torn down too. */
export async function openAccount(
  { setup, teardown, cwd, apiUrl }: AccountCommands,
  { folder, signal, onProgress }: BackendSetting,
): Promise<Account> {
  requirePosix("A scenario with setup or teardown");
  await using stack = new AsyncDisposableStack();
  const env = {
    ...inherited(() => true),
    PDESK_TRIAL_ID: `t${crypto.getRandomValues(new Uint8Array(6)).toHex()}`,
    PDESK_TRIAL_DIR: folder,
    ...(apiUrl && { PDESK_API_URL: apiUrl }),
  };
  const limits = { cwd, timeoutMs: LIMIT_SECONDS * 1000 };
  const ran =
    setup === undefined
      ? undefined
      : stack.use(await runToEnd({ argv: shellCommand(setup), env, signal, ...limits }));
  const variables = variablesIn(ran?.stdout ?? "");
  const secrets = secretsInAccount(variables);
  rememberAccount(secrets);
  const failure = (name: string, code: number | null, stderr: string): string => {
    const how = code === null ? `did not end within ${LIMIT_SECONDS} s` : `ended with status ${code}`;
    const said = lastWords({ stdout: "", stderr: maskKeys(stderr) }).slice(0, 600);
    return `The ${name} command ${how}${said && ` (it printed: ${said})`}.`;
  };

  if (teardown !== undefined) {
    const will = lastWill({ argv: shellCommand(teardown), env: { ...env, ...variables }, ...limits });
    stack.defer(async () => {
      const { code, lastLines } = await will.carryOut();
      // A setup that failed before it printed anything most likely made nothing.
      if (code !== 0 && (!ran?.code || ran.stdout.trim()))
        onProgress(
          `warning: ${failure("teardown", code, lastLines.join("\n"))} The account of ${env.PDESK_TRIAL_ID} may be left.`,
        );
    });
  }
  if (signal.aborted) throw environmentError("interrupted", "Stopped during setup.", "Nothing was recorded.");
  if (ran && ran.code !== 0) {
    // Its stdout is where the secrets are.
    const problem = failure("setup", ran.code, ran.stderr);
    throw environmentError("setup_failed", problem, "Check setup in scenario.yaml, and that the API is up.");
  }
  if (ran?.overflowed) {
    const remedy = "Print only its variables, and send the rest to stderr.";
    throw environmentError("setup_failed", "The setup command printed over the limit of 1 MiB.", remedy);
  }
  if (ran?.stdout.trim() && Object.keys(variables).length === 0)
    onProgress(
      "warning: setup printed neither NAME=VALUE lines nor one JSON object, so it gave no variables.",
    );
  noteAccount(folder, secrets);
  const owned = stack.move();
  return { variables, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
