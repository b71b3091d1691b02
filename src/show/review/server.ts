import { timingSafeEqual } from "node:crypto";
import * as v from "valibot";
import type { Workbench } from "../../grade/workbench.ts";
import type { Review } from "../../record/formats/review.ts";
import { parseReceiverUrl } from "../../serve/webhooks/post.ts";
import { buildProbes, type ProbeOptions } from "../../serve/webhooks/probe/build.ts";
import { judgeProbes } from "../../serve/webhooks/probe/judge.ts";
import { sendProbes } from "../../serve/webhooks/probe/send.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { EXIT, PdeskError, usageError } from "../../system/error.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { listen } from "../../system/http/listen.ts";
import { parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import type { AppAccess } from "./app-panel.tsx";
import { Change } from "./change.ts";
import { reviewPage } from "./page.tsx";
import { liveRegions, savedRegions } from "./regions.tsx";
import type { Session } from "./session.ts";

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

export interface ReviewServer extends AsyncDisposable {
  url: string;
}

export function serveReview(session: Session, app: AppAccess, port: number, now: () => number): ReviewServer {
  const { bench } = app;
  const secret = crypto.getRandomValues(new Uint8Array(16)).toHex();
  const live = (): Record<string, string> => liveRegions(session, bench, now());
  const everything = (): Record<string, string> => ({ ...savedRegions(session), ...live() });

  const actions: Record<string, (request: Request) => Promise<unknown>> = {
    "POST /save": async (request) => session.change(await bodyOf(request, Change)),
    "POST /probe": async (request) =>
      session.recordProbes(await probe(await bodyOf(request, ProbeTarget), bench, now())),
    "POST /act": async (request) => {
      const { label } = await bodyOf(request, v.object({ label: v.string() }));
      return (
        (await bench?.actions.find((action) => action.label === label)?.run()) ?? "There is no such action."
      );
    },
  };

  async function answer(request: Request): Promise<Response> {
    const route = reviewersRoute(request, server.url, secret);
    if (route === undefined)
      return new Response("Open the address that `pdesk review` printed.\n", { status: 403 });
    if (route === "GET /") {
      return new Response(reviewPage(session, app, everything()), {
        headers: { "content-type": "text/html; charset=utf-8" },
      });
    }
    if (route === "GET /live") return Response.json({ regions: live() });
    const action = actions[route];
    if (!action) return new Response("Not found\n", { status: 404 });
    try {
      const message = await action(request);
      return Response.json({ message, regions: everything() });
    } catch (error) {
      if (!(error instanceof PdeskError)) throw error;
      return Response.json(
        { error: `${error.message} ${error.remedy}` },
        { status: error.exitCode === EXIT.usage ? 400 : 503 },
      );
    }
  }

  const server = listen("127.0.0.1", port, async (request) => {
    const response = await answer(request);
    for (const [name, value] of Object.entries(HEADERS)) response.headers.set(name, value);
    return response;
  });
  return { url: `${server.url}/${secret}/`, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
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

/** A receiver that the app subscribed in the sandbox, or one that the reviewer typed. */
const ProbeTarget = v.union([
  v.object({ receiver: v.string() }),
  v.object({ url: v.string(), secret: v.string(), scheme: v.string() }),
]);

async function probe(
  target: v.InferOutput<typeof ProbeTarget>,
  bench: Workbench | undefined,
  now: number,
): Promise<Review["probes"]> {
  const { url, ...options } =
    "receiver" in target ? subscribed(target.receiver, bench) : { ...target, scheme: chooseScheme(target) };
  const address = parseReceiverUrl(url.trim());
  const { status, probes } = judgeProbes(await sendProbes(address, buildProbes({ ...options, now })));
  // The path of a webhook URL may hold a token.
  return {
    at: now,
    target: address.origin,
    status,
    results: probes.map(({ name, status, observed }) => ({ name, status, observed })),
  };
}

function subscribed(id: string, bench: Workbench | undefined): Omit<ProbeOptions, "now"> & { url: string } {
  const receiver = bench?.receivers().find((each) => each.id === id);
  if (!receiver) throw usageError("no_receiver", "The app no longer has this subscription.", "Pick another.");
  return { url: receiver.url, secret: receiver.secret, payload: receiver.event, scheme: chooseScheme() };
}
