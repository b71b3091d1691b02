import { setTimeout as sleep } from "node:timers/promises";
import { isObject, parseJson } from "../../system/json.ts";
import type { SeenCall } from "./sandbox.ts";

/** One way in which the API is to misbehave. */
export interface Trouble {
  name: string;
  isFor(call: Asked): boolean;
  /** How many more of those calls meet it. */
  left: number;
  status?: number;
  headers: Record<string, string>;
  body?: unknown;
  takesEffect: boolean;
  delayMs: number;
  wasMet?: boolean;
  /** Until then, a call that does not wait for `Retry-After` gets the same answer. */
  lastsUntil?: number;
}

export type Asked = Pick<SeenCall, "verb" | "path" | "query" | "body">;

/** What a call did at the API, whatever the app was told. */
export interface Effect {
  status: number;
  answer: unknown;
  /** The fields that its record had before, and that it altered or removed. Their values are JSON. */
  changes: { field: string; before: string; after: string | undefined }[];
}

/** What an outcome has pdesk do between the app and the API. */
export interface Tampering {
  troubles: Trouble[];
  /** One for each call that came while an answer could be held back. It settles once the call is recorded. */
  underWay: Promise<unknown>[];
  /** Whether a record is read before and after each call that updates it. */
  watchesRecords: boolean;
  effectOf(call: SeenCall): Effect;
}

export interface Passage {
  response: Response;
  /** The operation that pdesk answered for, where the call never reached the API. */
  operation?: string;
  effect: Partial<Effect>;
}

/** Timers may fire a little early, and an app that waited as it was told must not be refused again. */
const SLACK_MS = 100;

/** For the API's own answer, after the delay. A long poll may never get one. */
const ANSWER_MS = 5000;

/** Ends a step's troubles. An app may give up on an answer that is held back, and that call must not land in a later step. */
export async function endTroubles(tampering: Tampering): Promise<void> {
  const longest = Math.max(0, ...tampering.troubles.map(({ delayMs }) => delayMs));
  const calls = tampering.underWay.splice(0);
  tampering.troubles = [];
  if (calls.length > 0)
    await Promise.race([Promise.allSettled(calls), sleep(longest + ANSWER_MS, undefined, { ref: false })]);
}

/** Takes a call to the API, or answers in its place. `read` fetches the same address, and is no call of the app's. */
export async function sendTampered(
  { troubles, watchesRecords }: Tampering,
  asked: Asked,
  send: () => Promise<Response>,
  read: () => Promise<Response>,
): Promise<Passage> {
  const isLasting = ({ lastsUntil = 0 }: Trouble): boolean => Date.now() < lastsUntil;
  const own = troubles.filter((each) => each.isFor(asked));
  const lasting = own.find(isLasting);
  const trouble = lasting ?? own.find(({ left }) => left > 0);
  if (trouble && !lasting) {
    trouble.left--;
    trouble.wasMet = true;
    const waitMs = 1000 * Number(new Headers(trouble.headers).get("retry-after"));
    trouble.lastsUntil = Date.now() + trouble.delayMs + waitMs - SLACK_MS;
  }
  if (trouble?.status !== undefined && (lasting || !trouble.takesEffect)) {
    await Bun.sleep(lasting ? 0 : trouble.delayMs);
    return { response: answerOf(trouble), operation: trouble.name, effect: {} };
  }

  const before =
    watchesRecords && /^(PUT|PATCH|POST)$/.test(asked.verb) ? await recordAt(asked, read) : undefined;
  const response = await send();
  const after = before && (await recordAt(asked, read));
  const changes = before && after ? changesIn(before, after, "") : [];
  if (trouble && !lasting) await Bun.sleep(trouble.delayMs);
  if (trouble?.status === undefined) return { response, effect: { changes } };
  const answer = parseJson(await response.text().catch(() => ""));
  return { response: answerOf(trouble), effect: { status: response.status, answer, changes } };
}

function answerOf({
  status,
  headers,
  body = { error: "The request could not be completed." },
}: Trouble): Response {
  // A page that calls the API itself must be let read the answer.
  const open = { "access-control-allow-origin": "*", "access-control-expose-headers": "*" };
  const init = { status, headers: { ...open, ...headers } };
  return typeof body === "string" ? new Response(body, init) : Response.json(body, init);
}

/** A POST updates a record only where its path ends in that record's id. */
async function recordAt({ verb, path }: Asked, read: () => Promise<Response>): Promise<object | undefined> {
  if (verb === "POST" && !/\d[^/]*\/?$/.test(path)) return undefined;
  const response = await read();
  const record = parseJson(await response.text().catch(() => ""));
  if (!response.ok || !isObject(record)) return undefined;
  return verb !== "POST" || path.replace(/\/$/, "").endsWith(`/${record.id}`) ? record : undefined;
}

function changesIn(before: object, after: unknown, prefix: string): Effect["changes"] {
  return Object.entries(before).flatMap(([key, value]) => {
    const now = isObject(after) ? after[key] : undefined;
    if (isObject(value) && isObject(now)) return changesIn(value, now, `${prefix}${key}.`);
    if (Bun.deepEquals(value, now)) return [];
    return [{ field: prefix + key, before: JSON.stringify(value), after: JSON.stringify(now) }];
  });
}
