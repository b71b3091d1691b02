import { reasonOf } from "../../../system/error.ts";
import { readBody } from "../../../system/http/body.ts";
import { LARGEST_FILE } from "./collector.ts";

const REQUEST_TIMEOUT_MS = 30_000;
const TRIES = 3;
const LONGEST_WAIT_SECONDS = 30;

export type Fetched =
  { status: number; type: string; location: string | null; body: Uint8Array } | { problem: string };

/** Follows no redirect, and waits when the site asks it to. */
export async function fetchPolitely(url: string): Promise<Fetched> {
  for (let attempt = 1; ; attempt++) {
    try {
      const response = await fetch(url, {
        headers: { accept: "text/html, */*;q=0.8", "user-agent": "pdesk-snapshot" },
        redirect: "manual",
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      });
      const { status, headers } = response;
      const body = await readBody(response, LARGEST_FILE);
      if (!body) return { problem: "it is over 25 MiB" };
      if (attempt === TRIES || (status !== 429 && status !== 503)) {
        return {
          status,
          type: headers.get("content-type") ?? "application/octet-stream",
          location: headers.get("location"),
          body,
        };
      }
      const asked = Number(headers.get("retry-after") ?? attempt);
      await Bun.sleep(1000 * Math.min(asked >= 0 ? asked : attempt, LONGEST_WAIT_SECONDS));
    } catch (error) {
      if (attempt > 1) return { problem: reasonOf(error) };
    }
  }
}
