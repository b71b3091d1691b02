import { timingSafeEqual } from "node:crypto";
import * as v from "valibot";
import { APP_ORDERS, type AppRunner } from "../../grade/review/app-runner.ts";
import { codeOf, EXIT, PdeskError, usageError } from "../../system/error.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { type Handler, type Listener, listen } from "../../system/http/listen.ts";
import { parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import { Change, fieldValues } from "./fields.ts";
import type { OpenTrial } from "./open-trial.ts";
import { noticePage, type PageState, reviewPage } from "./page.tsx";
import { ProbeTarget, probe } from "./probes.ts";
import type { Queue } from "./queue.ts";
import { regionsOf } from "./regions.tsx";

/** A browser keeps unsaved entries by port, so the next review finds them if it has the same one. */
export const USUAL_PORT = 28_100;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

const Order = v.object({ order: v.picklist(APP_ORDERS), command: v.optional(v.string(), "") });

export interface ReviewServer extends AsyncDisposable {
  url: string;
}

/** Every route but the first takes the key of a trial, as `?trial=`. */
export function serveReview(
  queue: Queue,
  apps: AppRunner,
  { port, now }: { port: number | undefined; now(): number },
): ReviewServer {
  const secret = crypto.getRandomValues(new Uint8Array(16)).toHex();
  let stamp = 0;
  const stateOf = (key: string, trial: OpenTrial): PageState => {
    queue.rejudge(key, trial);
    stamp = Math.max(stamp + 1, now());
    const regions = regionsOf({ key, trial, queue, app: apps.stateOf(trial.log), now: now() });
    return { now: stamp, values: fieldValues(trial.session.review()), regions };
  };

  /** Each may give a sentence on what came of it. */
  const actions: Record<string, (request: Request, trial: OpenTrial) => Promise<unknown>> = {
    "GET /state": async () => undefined,
    "POST /save": async (request, { session }) => session.change(await bodyOf(request, Change)),
    async "POST /probe"(request, { session, log, access }) {
      const target = await bodyOf(request, ProbeTarget);
      session.recordProbes(await probe(target, apps.stateOf(log), access.signing, now()));
    },
    async "POST /act"(request, { log }) {
      const { label } = await bodyOf(request, v.object({ label: v.string() }));
      const action = apps.stateOf(log).bench?.workbench.actions?.find((each) => each.label === label);
      return (await action?.run()) ?? "There is no such action.";
    },
    async "POST /app"(request, { access: { subject, obstacle } }) {
      const { order, command } = await bodyOf(request, Order);
      if (obstacle || !subject) throw obstacle;
      // An install can outlast any request, so the page follows it in the state.
      void apps.order(subject, order, command.trim() || undefined);
    },
  };

  async function page(key: string | undefined): Promise<Response> {
    const html = (text: string, status = 200): Response =>
      new Response(text, { status, headers: { "content-type": "text/html; charset=utf-8" } });
    if (key === undefined)
      return html(noticePage("No attempt of this run has a log, so there is nothing to review.", queue));
    try {
      const trial = await queue.open(key);
      return html(await reviewPage(key, trial, queue, stateOf(key, trial)));
    } catch (error) {
      if (!(error instanceof PdeskError)) throw error;
      return html(noticePage(`${error.message} ${error.remedy}`, queue), statusOf(error));
    }
  }

  async function answer(request: Request): Promise<Response> {
    const route = reviewersRoute(request, server.url, secret);
    if (route === undefined)
      return new Response("Open the address that `pdesk review` printed.\n", { status: 403 });
    const key = new URL(request.url).searchParams.get("trial") ?? undefined;
    if (route === "GET /") {
      const first = queue.first();
      // Which attempt comes first changes as they are judged, and a reload must stay on its own.
      const isMoving = key === undefined && first !== undefined && queue.entries.length > 0;
      return isMoving ? Response.redirect(`/${secret}/?trial=${first}`, 303) : await page(key ?? first);
    }
    const action = Object.hasOwn(actions, route) ? actions[route] : undefined;
    if (!action || key === undefined) return new Response("Not found\n", { status: 404 });
    try {
      const trial = await queue.open(key);
      const message = await action(request, trial);
      return Response.json({ message, ...stateOf(key, trial) });
    } catch (error) {
      if (!(error instanceof PdeskError)) throw error;
      return Response.json({ error: `${error.message} ${error.remedy}` }, { status: statusOf(error) });
    }
  }

  const server = bind(port, async (request) => {
    const response = await answer(request);
    for (const [name, value] of Object.entries(HEADERS)) response.headers.set(name, value);
    return response;
  });
  return { url: `${server.url}/${secret}/`, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

function bind(port: number | undefined, handler: Handler): Listener {
  try {
    return listen("127.0.0.1", port ?? USUAL_PORT, handler);
  } catch (error) {
    if (port !== undefined || codeOf(error) !== "port_busy") throw error;
    return listen("127.0.0.1", 0, handler);
  }
}

function statusOf({ exitCode }: PdeskError): number {
  return exitCode === EXIT.usage ? 400 : 503;
}

async function bodyOf<Schema extends v.GenericSchema>(
  request: Request,
  schema: Schema,
): Promise<v.InferOutput<Schema>> {
  const parsed = v.safeParse(schema, parseJson(decodeText(await readBody(request, MIB))));
  if (parsed.success) return parsed.output;
  throw usageError("bad_request", `${parsed.issues[0].message}.`, "Nothing was changed.");
}

/**
 * The route below the page's secret path, or undefined for a request that is not the reviewer's own. An agent that
 * scans ports lacks the secret. Another web page has another Origin, or, by rebinding its name, another Host.
 */
function reviewersRoute(request: Request, origin: string, secret: string): string | undefined {
  const { headers, method } = request;
  const [, given = "", ...route] = (URL.parse(request.url)?.pathname ?? "").split("/");
  const digest = (text: string): Uint8Array => Bun.SHA256.hash(text) as Uint8Array;
  if (!timingSafeEqual(digest(given), digest(secret))) return undefined;
  // A forwarded port, as with `ssh -L`, keeps a loopback name and changes the number.
  const own = URL.parse(`http://${headers.get("host")}`);
  if (!own || ![new URL(origin).hostname, "localhost"].includes(own.hostname)) return undefined;
  const posted = headers.get("origin") === own.origin && headers.get("content-type") === "application/json";
  return method === "GET" || (method === "POST" && posted) ? `${method} /${route.join("/")}` : undefined;
}
