import type { ApiConfig, ScenarioConfig } from "../../record/formats/scenario.ts";
import { noteAccount } from "../../record/trial-secrets.ts";
import { environmentError } from "../../system/error.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { warn } from "../../system/log.ts";
import { shellCommand } from "../../system/process/child.ts";
import { startCleanup } from "../../system/process/cleanup.ts";
import { inherited } from "../../system/process/environment.ts";
import { requirePosix } from "../../system/process/posix.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { lastWords, runToEnd } from "../../system/process/shell-run.ts";
import { secretsInAccount } from "../../system/secrets/find.ts";
import { rememberAccount } from "../../system/secrets/known.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import type { Backend, BackendSetting } from "../sandbox/api.ts";
import { upstreamAddresses } from "../sandbox/proxy/addresses.ts";
import type { ApiLayout } from "../sandbox/proxy/ownership.ts";
import { startUpstream } from "../sandbox/proxy/upstream-command.ts";
import { ACCOUNT_LIMIT_SECONDS, type ApiState, openState } from "./api-state.ts";
import { type Variables, variablesIn } from "./variables.ts";

export interface BackendPlan extends Pick<ScenarioConfig, "setup" | "teardown"> {
  api: ApiConfig | undefined;
  layout: ApiLayout | undefined;
  /** Undefined for a built-in scenario, which has no folder on disk. */
  folder: string | undefined;
}

/** Starts the user's test server, if pdesk is to, and then makes the trial's account there. */
export async function openBackend(plan: BackendPlan, setting: BackendSetting): Promise<Backend> {
  const { api, layout, setup, teardown } = plan;
  await using stack = new AsyncDisposableStack();
  const cwd = plan.folder ?? stack.use(scratchFolder()).path;
  const { command, upstream, files, startTimeoutSeconds = 0, stripBasePath = false } = api ?? {};
  const state = (command ?? setup ?? teardown) ? stack.use(await openState(files, setting)) : undefined;
  const server = command
    ? stack.use(await startUpstream({ command, upstream, files, cwd, startTimeoutSeconds }, setting))
    : undefined;
  if (server) state?.note(server.pid);
  const url = server?.url ?? upstream;
  const apiUrl =
    url &&
    layout &&
    upstreamAddresses(layout, url, stripBasePath).urlFor(`${layout.basePath}/`).replace(/\/$/, "");
  const account =
    (setup ?? teardown)
      ? stack.use(await openAccount({ setup, teardown, cwd, apiUrl, state }, setting))
      : undefined;
  const owned = stack.move();
  return {
    url,
    apiUrl,
    cwd,
    variables: account?.variables ?? {},
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Whether the API is on this machine, and so may deliver webhooks to an address on loopback that an app gave it. */
export function mayCallBack({ api }: Pick<ScenarioConfig, "api">): boolean {
  return (
    api?.command !== undefined ||
    (api?.upstream !== undefined && isLoopbackHost(new URL(api.upstream).hostname))
  );
}

interface AccountCommands {
  setup?: string;
  teardown?: string;
  cwd: string;
  apiUrl: string | undefined;
  state: ApiState | undefined;
}

interface Account extends AsyncDisposable {
  variables: Variables;
}

/** Runs `setup` now and `teardown` on disposal. A setup that fails halfway is torn down too. */
async function openAccount(
  { setup, teardown, cwd, apiUrl, state }: AccountCommands,
  { folder, signal }: BackendSetting,
): Promise<Account> {
  requirePosix("A scenario with setup or teardown");
  await using stack = new AsyncDisposableStack();
  const env = {
    ...inherited(() => true),
    PDESK_TRIAL_ID: `t${crypto.getRandomValues(new Uint8Array(6)).toHex()}`,
    PDESK_TRIAL_DIR: folder,
    ...(apiUrl && { PDESK_API_URL: apiUrl }),
  };
  const limits = { cwd, timeoutMs: ACCOUNT_LIMIT_SECONDS * 1000 };
  const ran =
    setup === undefined
      ? undefined
      : stack.use(await runToEnd({ argv: shellCommand(setup), env, signal, ...limits }));
  const variables = variablesIn(ran?.stdout ?? "");
  const secrets = secretsInAccount(variables);
  rememberAccount(secrets);
  state?.note();
  const failure = (name: string, code: number | null, stderr: string): string => {
    const how = code === null ? `did not end within ${ACCOUNT_LIMIT_SECONDS} s` : `ended with status ${code}`;
    const said = lastWords({ stdout: "", stderr: maskKeys(stderr) }).slice(0, 600);
    return `The ${name} command ${how}${said && ` (it printed: ${said})`}.`;
  };

  if (teardown !== undefined) {
    const cleanup = startCleanup({ argv: shellCommand(teardown), env: { ...env, ...variables }, ...limits });
    state?.note(cleanup.pid);
    stack.defer(async () => {
      const { code, lastLines } = await cleanup.run();
      // A setup that failed before it printed anything most likely made nothing.
      if (code !== 0 && (!ran?.code || ran.stdout.trim()))
        warn(
          `${failure("teardown", code, lastLines.join("\n"))} The account of ${env.PDESK_TRIAL_ID} may be left.`,
        );
    });
  }
  if (signal.aborted) throw environmentError("interrupted", "Stopped during setup.", "Nothing was recorded.");
  if (ran && ran.code !== 0) {
    // Its stdout is where the secrets are.
    const problem = failure("setup", ran.code, ran.stderr);
    throw environmentError("setup_failed", problem, "Check setup in scenario.yaml, and that the API is up.");
  }
  if (ran?.overflowed.stdout) {
    const remedy = "Print only its variables, and send the rest to stderr.";
    throw environmentError("setup_failed", "The setup command printed over the limit of 1 MiB.", remedy);
  }
  if (ran?.stdout.trim() && Object.keys(variables).length === 0)
    warn("setup printed neither NAME=VALUE lines nor one JSON object, so it gave no variables.");
  noteAccount(folder, secrets);
  const owned = stack.move();
  return { variables, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
