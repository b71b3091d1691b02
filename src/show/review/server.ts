import * as v from "valibot";
import { EXIT, PdeskError, usageError } from "../../system/error.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { listen } from "../../system/http/listen.ts";
import { parseJson } from "../../system/json.ts";
import type { AppAccess } from "./app-panel.tsx";
import { Change } from "./change.ts";
import { reviewersRoute } from "./guard.ts";
import { reviewPage } from "./page.tsx";
import { ProbeTarget, probe } from "./probes.ts";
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
  const parsed = v.safeParse(schema, parseJson(new TextDecoder().decode(await readBody(request, MIB))));
  if (parsed.success) return parsed.output;
  throw usageError("bad_request", `${parsed.issues[0].message}.`, "Nothing was changed.");
}
