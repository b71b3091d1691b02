import type { ClientCount } from "../record/formats/score.ts";

const LONGEST_NAME = 40;
/** A fetcher that poses as a browser names itself further on, as in `Mozilla/5.0 (…) compatible; ChatGPT-User/1.0`. */
const POSING = /^Mozilla\/.*?\bcompatible; ([\w.-]+)/;
const PRODUCT = /^[\w.-]+/;

/** In how many trials with a log a client read the docs, and how many of its requests delivered something. */
export interface ClientUse {
  client: string;
  trials: number;
  fetches: number;
}

/** The product that a User-Agent names, without its version. */
export function clientOf(userAgent: string | undefined): string {
  const text = userAgent?.slice(0, 300) ?? "";
  return (POSING.exec(text)?.[1] ?? PRODUCT.exec(text)?.[0] ?? "unknown").slice(0, LONGEST_NAME);
}

/** Over some trials, the busiest first. */
export function clientUseOf(trials: readonly (readonly ClientCount[])[]): ClientUse[] {
  return Array.from(
    Map.groupBy(trials.flat(), ({ client }) => client),
    ([client, same]) => ({
      client,
      trials: same.length,
      fetches: same.reduce((sum, { count }) => sum + count, 0),
    }),
  ).sort((a, b) => b.fetches - a.fetches || (a.client < b.client ? -1 : 1));
}
