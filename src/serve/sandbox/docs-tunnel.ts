import type { PdeskError } from "../../system/error.ts";
import { type Handler, listen } from "../../system/http/listen.ts";
import { docsSurfaces } from "../docs/surfaces.ts";
import { createProof } from "../tunnel/proof.ts";
import { openTunnel } from "../tunnel/tunnel.ts";
import type { DocsRoute } from "./docs-route.ts";
import type { Route } from "./mcp-routes.ts";
import { sandboxRouter } from "./router.ts";
import type { Scenario } from "./scenario.ts";
import { isReading } from "./visit.ts";

/** A public address for a sandbox's docs, which a web tool can read from its maker's servers. */
export interface DocsTunnel extends AsyncDisposable {
  url: string;
  /** On loopback. It answers as the public address does. */
  port: number;
  died: Promise<PdeskError>;
  /** Requests wait until this is called. `logged` makes the route one whose requests go to the trial's log. */
  serve(logged: (route: Route) => Handler): void;
}

/**
 * Only the docs go through it. The API stays at `localUrl`, so strangers cannot call it, webhooks still reach loopback,
 * and an app holds no address that is gone when it is graded.
 */
export async function openDocsTunnel(
  scenario: Scenario,
  docs: DocsRoute,
  localUrl: string,
  signal: AbortSignal,
): Promise<DocsTunnel> {
  await using parts = new AsyncDisposableStack();
  const proof = createProof();
  const ready = Promise.withResolvers<Handler>();
  const { port } = parts.use(
    listen("127.0.0.1", 0, async (request) =>
      isReading(request.method)
        ? (proof.answer(request) ?? (await ready.promise)(request))
        : new Response(`Only the docs are here. The API is at ${localUrl}\n`, {
            status: 405,
            headers: { allow: "GET, HEAD" },
          }),
    ),
  );
  const { url, died } = parts.use(await openTunnel({ port, proof, signal }));

  const surfaces = docsSurfaces(scenario.corpus, docs.on);
  // A bare `/` leads to the docs, but is as likely to be the API's base.
  const links = new RegExp(`${RegExp.escape(localUrl)}(/[\\w%~/.@+=-]*[\\w%~-]/?)`, "g");
  const withPublicLinks = (text: string): string =>
    text.replace(links, (link, path: string) =>
      surfaces(path, "*/*").kind === "missing" ? link : url + path,
    );
  const route = await sandboxRouter({
    scenario,
    docs: {
      ...docs,
      originOf: () => localUrl,
      rehost: (text, origin) => withPublicLinks(docs.rehost(text, origin)),
    },
    api: undefined,
    runtimeMcp: false,
    knownHosts: () => [],
  });
  const owned = parts.move();
  return {
    ...{ url, port, died },
    serve: (logged) => ready.resolve(logged(route)),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
