import type { ApiConfig, ScenarioConfig } from "../../record/formats/scenario.ts";
import { maskState, recallSecrets, restoreState } from "../../record/trial-secrets.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { listFolder } from "../docs/source/files.ts";
import type { Backend, BackendSetting } from "../sandbox/api.ts";
import { upstreamAddresses } from "../sandbox/proxy/addresses.ts";
import type { ApiLayout } from "../sandbox/proxy/ownership.ts";
import { startUpstream } from "../sandbox/proxy/upstream-command.ts";
import { openAccount } from "./account.ts";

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
  if (command ?? setup ?? teardown) stack.use(await openState(files, setting));
  const url = command
    ? stack.use(await startUpstream({ command, upstream, files, cwd, startTimeoutSeconds }, setting)).url
    : upstream;
  const apiUrl =
    url &&
    layout &&
    upstreamAddresses(layout, url, stripBasePath).urlFor(`${layout.basePath}/`).replace(/\/$/, "");
  const account =
    (setup ?? teardown) ? stack.use(await openAccount({ setup, teardown, cwd, apiUrl }, setting)) : undefined;
  const owned = stack.move();
  return {
    url,
    apiUrl,
    cwd,
    variables: account?.variables ?? {},
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** The commands need real values in what they keep in the trial, so it is masked when the last of them has ended. */
async function openState(
  files: string | undefined,
  { folder, signal, onProgress }: BackendSetting,
): Promise<AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  stack.defer(() => maskState(folder, onProgress));
  if (files) await recallSecrets(folder, listFolder(files).files.values(), signal);
  await restoreState(folder, signal);
  return stack.move();
}

/** Whether the API is on this machine, and so may deliver webhooks to an address on loopback that an app gave it. */
export function mayCallBack({ api }: Pick<ScenarioConfig, "api">): boolean {
  return (
    api?.command !== undefined ||
    (api?.upstream !== undefined && isLoopbackHost(new URL(api.upstream).hostname))
  );
}
