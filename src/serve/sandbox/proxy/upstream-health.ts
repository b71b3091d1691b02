import { setTimeout as sleep } from "node:timers/promises";
import type { FaultReason } from "../../../record/formats/events.ts";
import { isLoopbackHost } from "../../../system/http/hosts.ts";
import { passedHeaders } from "../../../system/http/passed-headers.ts";
import { progress } from "../../../system/log.ts";
import { PROBE_HEADER, type Visit } from "../visit.ts";

const ANSWER_MS = 10_000;
/** A loop of failing calls shares one finding, so that pdesk's own requests add little to the load. */
const FINDING_LASTS_MS = 1000;
const RETRY_MS = 1000;
/** Long enough for a server to be restarted. */
const PATIENCE_MS = 4000;
/** Long enough for a limit by the minute to lift. */
const LIMIT_PATIENCE_MS = 65_000;

/** The servers that answered when they were last waited for. A limit that is met there since is likely to be brief. */
const working = new Set<string>();

export type Outage = Extract<FaultReason, "upstream_down" | "rate_limited">;

/** Given a request and the status of its answer: the outage that it met, if it met one. */
export type OutageFinder = (visit: Visit, url: string, status: number) => Promise<Outage | undefined>;

/**
 * Tells an outage from an error that a call provoked, by a HEAD of pdesk's own with the call's credentials. A server
 * that answers that one is working, and its error is then part of the task. It goes to the last address that was read
 * with success, or else to `root`, which a gateway may answer for a server that is down.
 */
export function outageFinder(root: string): OutageFinder {
  const findings = new Map<string, Promise<Outage | undefined>>();
  let gotThrough = false;
  let lastRead = root;

  async function find({ request, verb }: Visit, url: string, status: number): Promise<Outage | undefined> {
    const headers = passedHeaders(request.headers, ["host", "content-length", "content-type", PROBE_HEADER]);
    const own = (await ask(lastRead, "HEAD", headers))?.status;
    // A bad request is the usual cause of a 500, and a lost database the usual cause of one to every request.
    if (status === 500)
      return own === 500 || outageShownBy(own) === "upstream_down" ? "upstream_down" : undefined;
    const outage = outageShownBy(own);
    if (status === 429 || outage === "upstream_down") return outage;
    // A read that works when it is simply made again did not fail because of what it asked.
    if (verb !== "GET" || request.headers.has("content-length")) return undefined;
    return (await ask(url, "GET", headers))?.ok ? "upstream_down" : undefined;
  }

  return async (visit, url, status) => {
    const seen = status === 500 ? "upstream_down" : outageShownBy(status);
    gotThrough ||= !seen;
    if (visit.verb === "GET" && status === 200) lastRead = url;
    // A caller whose calls have been getting through has used up the limit, or its share of it.
    if (!seen || (seen === "rate_limited" && gotThrough)) return undefined;
    const key = `${visit.verb} ${url} ${status}`;
    if (!findings.has(key)) {
      const forget = (): unknown => setTimeout(() => findings.delete(key), FINDING_LASTS_MS).unref();
      findings.set(key, find(visit, url, status).finally(forget));
    }
    return findings.get(key);
  };
}

/** How the server at `root` answers pdesk now. */
export async function outageAt(root: string): Promise<Outage | undefined> {
  return outageShownBy((await ask(root, "HEAD"))?.status);
}

/** Waits for the server to answer pdesk, so that no attempt or check inherits trouble. Gives an outage that stays. */
export async function awaitUpstream(root: string, signal: AbortSignal): Promise<Outage | undefined> {
  const began = performance.now();
  const wasWorking = working.delete(root);
  for (let tries = 0; ; tries++) {
    const answer = await ask(root, "HEAD");
    const outage = outageShownBy(answer?.status);
    if (!outage) return void working.add(root);
    // A refused request may count against the limit too, so the pauses grow.
    const pauseMs = 1000 * Number(answer?.headers.get("retry-after")) || RETRY_MS * 2 ** tries;
    const patienceMs = outage === "rate_limited" && wasWorking ? LIMIT_PATIENCE_MS : PATIENCE_MS;
    if (performance.now() - began + pauseMs > patienceMs) return outage;
    if (tries === 0) progress(`The API ${OUTAGE_WORDS[outage]}. Waiting for it.`);
    await sleep(Math.max(pauseMs, RETRY_MS), undefined, { signal });
  }
}

export const OUTAGE_WORDS: Record<Outage, string> = {
  upstream_down: "was down",
  rate_limited: "was rate-limited",
};

/** 502 to 504 are how a gateway reports a server that is down. */
export function outageShownBy(status: number | undefined): Outage | undefined {
  if (status === undefined || (status >= 502 && status <= 504)) return "upstream_down";
  return status === 429 ? "rate_limited" : undefined;
}

async function ask(url: string, method: string, headers?: Headers): Promise<Response | undefined> {
  const answer = await fetch(url, {
    ...{ method, headers, redirect: "manual", keepalive: false },
    proxy: isLoopbackHost(new URL(url).hostname) ? false : undefined,
    signal: AbortSignal.timeout(ANSWER_MS),
  }).catch(() => undefined);
  await answer?.body?.cancel();
  return answer;
}
