import { existsSync, realpathSync } from "node:fs";
import { readManifest } from "../../record/manifest.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { identityPathOf, PROBE_HEADER } from "../../serve/sandbox/visit.ts";
import { environmentError, type PdeskError, usageError } from "../../system/error.ts";
import { apiClient } from "./client.ts";
import { DEMO_CLIENT } from "./credentials.ts";
import { insertIntegration, issueAccessCode } from "./methods/access.ts";
import { subscribe, unsubscribe } from "./methods/subscriptions.ts";

const WATCH_MS = 1000;

export interface TrialSubscription extends AsyncDisposable {
  secret: string;
  /** Settles if the trial is moved aside, after which nothing more would arrive. */
  died: Promise<PdeskError>;
}

/**
 * Finds the running sandbox of a trial, and gives a way to subscribe a URL to it. That takes an access code
 * of its own, which leaves the demo code to the agent, and is logged as pdesk's traffic, which no score counts.
 */
export async function reachTrial(log: string): Promise<(url: string) => Promise<TrialSubscription>> {
  const folder = trialFolderOf(existsSync(log) ? realpathSync(log) : log);
  const manifest = readManifest(folder);
  if (!manifest)
    throw usageError(
      "no_trial",
      `${log} has no trial beside it.`,
      "Give the log of a running `pdesk serve`.",
    );
  if (!existsSync(`${folder}/world.sqlite`)) {
    throw usageError(
      "no_webhooks",
      `The API of ${manifest.scenario} is not pdesk's own.`,
      "Subscribe there, and pass --secret and --scheme.",
    );
  }
  const { localUrl, probeToken } = manifest;
  // Trials share a default port, so what answers there may be another trial's sandbox.
  const isServing = (): Promise<boolean> =>
    fetch(localUrl + identityPathOf(probeToken), {
      proxy: false,
      method: "POST",
      signal: AbortSignal.timeout(5000),
    }).then(
      ({ status }) => status === 204,
      () => false,
    );
  if (!(await isServing())) {
    throw environmentError(
      "not_serving",
      `The sandbox of ${log} is not running at ${localUrl}.`,
      "Start it with `pdesk serve` first.",
    );
  }

  const call = apiClient(
    localUrl,
    { [PROBE_HEADER]: probeToken },
    "For a sandbox that others can reach, pass --tunnel here, or --allow-host 127.0.0.1 to `serve`.",
  );
  return async (url) => {
    const { access_code } = await call(issueAccessCode, DEMO_CLIENT);
    const credentials = await call(insertIntegration, { ...DEMO_CLIENT, access_code });
    const { secret } = await call(subscribe, { url }, credentials);
    const replaced = Promise.withResolvers<PdeskError>();
    const watch = setInterval(() => {
      if (readManifest(folder)?.probeToken === probeToken) return;
      replaced.resolve(
        environmentError(
          "trial_replaced",
          `The trial in ${log} was replaced.`,
          "Start `pdesk listen` again.",
        ),
      );
    }, WATCH_MS);
    return {
      secret,
      died: replaced.promise,
      async [Symbol.asyncDispose]() {
        clearInterval(watch);
        // A sandbox that has stopped cannot be told, and another trial's must not be.
        if (await isServing()) await call(unsubscribe, { url }, credentials).catch(() => undefined);
      },
    };
  };
}
