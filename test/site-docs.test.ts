import { expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { docsScore, expectRefusal, initialised, textAt } from "./support/own-docs.ts";
import { BINARY, folder, pdesk, until } from "./support/pdesk.ts";

const page = (body) =>
  `<!doctype html>\r\n<link rel=stylesheet href="/docs/site.css"><nav>Menu</nav><main>${body}<p>Some  more words, café.</p></main>`;
const PAY = page('<h1>Pay</h1><pre><code class="language-sh">pay  --now</code></pre><script>draw()</script>');

/** A site on loopback. A value is a page's HTML or a function that gives a response. */
function site(routes) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const { pathname, origin } = new URL(request.url);
      requests.push(pathname);
      const found = routes[pathname] ?? (() => new Response("No", { status: 404 }));
      if (typeof found === "function") return found();
      return new Response(found.replaceAll("ORIGIN", origin), { headers: { "content-type": "text/html" } });
    },
  });
  const stop = () => server.stop(true);
  return { origin: server.url.origin, requests, stop, [Symbol.asyncDispose]: stop };
}

test("a URL is copied once, and served as it was after the site has gone", async () => {
  const home = page(
    '<h1>Acme</h1><a href="ORIGIN/docs/pay/">a</a><a href="old">b</a><a href="gone">c</a><a href="private">d</a><a href="/pricing">e</a>',
  );
  await using real = site({
    "/docs/": home,
    "/docs/pay/": PAY,
    "/docs/old": () => Response.redirect("/docs/pay/", 301),
    "/docs/private": () => new Response("No", { status: 403 }),
    "/docs/site.css": () => new Response("p{}", { headers: { "content-type": "text/css" } }),
    "/pricing": page("Pricing"),
  });
  const { result, serve } = await initialised({}, ["--docs", `${real.origin}/docs/`]);
  expect(real.requests).not.toContain("/pricing");
  expect(result.gaps.map(({ kind, target }) => `${kind} ${target}`)).toEqual([
    "broken /docs/gone",
    "link /docs/private",
    "link /pricing",
  ]);
  await real.stop();

  await using server = await serve();
  expect(await textAt(server, "/docs/")).toBe(home.replace("ORIGIN", server.url));
  expect(await textAt(server, "/docs/old")).toBe(PAY);
  expect(await textAt(server, "/docs/site.css")).toBe("p{}");
  expect(await textAt(server, "/docs/pay.md")).toBe(
    "# Pay\n\n```sh\npay  --now\n```\n\nSome more words, café.\n",
  );
  for (const path of ["/docs/gone", "/docs/private", "/pricing"])
    expect((await server.get(path)).status).toBe(404);
  expect(server.events("unresolved_link").map(({ path }) => path)).toEqual(["/docs/private", "/pricing"]);
  expect(await docsScore(server)).toMatchObject({ deadEnds: 1, deadEndPaths: [{ path: "/docs/gone" }] });
});

test("an unresolved link to a .md file is no dead end, even with Markdown off", async () => {
  const { serve } = await initialised({ "out/index.html": page('<a href="gone.md">a</a>') }, [
    "--docs",
    "out",
  ]);
  await using server = await serve("html");
  for (const path of ["/gone.md", "/index.md"]) expect((await server.get(path)).status).toBe(404);
  expect(await docsScore(server)).toMatchObject({ deadEnds: 1, deadEndPaths: [{ path: "/index.md" }] });
});

test("in a preview, links to the production host are copied from the preview", async () => {
  await using preview = site({ "/": page('<a href="https://acme.test/help/pay/">a</a>'), "/pay/": PAY });
  const { result, serve } = await initialised({}, [
    "--docs",
    preview.origin,
    "--docs-url",
    "https://acme.test/help",
  ]);
  expect(result.pages).toMatchObject([{ path: "/" }, { path: "/pay/", fromHtml: true }]);
  await using server = await serve("html");
  expect(await textAt(server, "/")).toContain(`href="${server.url}/pay/"`);
});

test("--refresh copies the site again, and a failed one keeps the old copy", async () => {
  const routes = { "/": page("<h1>First</h1>") };
  await using real = site(routes);
  const { cwd, serve } = await initialised({}, ["--docs", real.origin]);
  routes["/"] = page("<h1>Second</h1>");
  expectRefusal(
    await pdesk(["init", "api", "--refresh", "--llms", "x"], { cwd }),
    "does not go with --refresh",
  );
  expect((await pdesk(["init", "api", "--refresh"], { cwd })).code).toBe(0);
  routes["/"] = () => new Response("No", { status: 500 });
  expectRefusal(await pdesk(["init", "api", "--refresh"], { cwd }), "answered 500");
  await using server = await serve("html");
  expect(await textAt(server, "/")).toContain("Second");
});

test("a built folder keeps its paths, its own Markdown and its llms.txt, and nothing else", async () => {
  const { cwd, result, serve } = await initialised(
    {
      "out/index.html": page('<h1>Acme</h1><a href="/docs/pay/">a</a><a href="/docs/hosted">b</a>'),
      "out/pay/index.html": PAY,
      "out/pay.md": "# Pay\n\nTheir own words, and a [link](/docs/twin-only.md).\n",
      "out/llms.txt": "- [Pay](/docs/pay.md)\n- [SDK](/docs/sdk.md)\n",
      "out/site.css": "p{}",
      "out/notes.txt": "SECRET",
      "out/.env": "SECRET",
    },
    ["--docs", "out"],
  );
  expect(result.gaps.map(({ kind, target }) => `${kind} ${target}`)).toEqual([
    "link /docs/hosted",
    "link /docs/sdk.md",
  ]);
  rmSync(join(cwd, "out"), { recursive: true });

  await using server = await serve();
  expect(await textAt(server, "/docs/pay/")).toBe(PAY);
  expect(await textAt(server, "/docs/pay.md")).toContain("Their own words");
  expect(await textAt(server, "/llms.txt")).toBe("- [Pay](/docs/pay.md)\n- [SDK](/docs/sdk.md)\n");
  const followed = ["/docs/hosted", "/docs/sdk.md", "/docs/twin-only.md"];
  for (const path of [...followed, "/docs/notes.txt", "/docs/.env"])
    expect((await server.get(path)).status).toBe(404);
  expect(server.events("unresolved_link").map(({ path }) => path)).toEqual(followed);

  await using htmlOnly = await serve("html");
  for (const path of ["/docs/pay.md", "/docs/llms.txt"]) expect((await htmlOnly.get(path)).status).toBe(404);
});

test.each([
  ["a page that is not HTML", () => ({ "/": () => Response.json({}) }), "not HTML"],
  ["endless redirects", () => ({ "/": () => Response.redirect("/", 302) }), "redirects without end"],
  [
    "too many links",
    () => ({ "/": Array.from({ length: 100_001 }, (_link, at) => `<a href=/${at}></a>`).join("") }),
    "100,000 different links",
  ],
])("a site with %s is refused, and nothing is left", async (_name, routes, message) => {
  await using real = site(routes());
  const cwd = folder();
  expectRefusal(await pdesk(["init", "new/api", "--docs", real.origin], { cwd }), message);
  expect(real.requests.length).toBeLessThan(20);
  expect(existsSync(join(cwd, "new"))).toBe(false);
});

test("init leaves nothing when it is interrupted during a copy", async () => {
  await using real = site({ "/": page('<a href="/slow">a</a>'), "/slow": () => new Promise(() => {}) });
  const cwd = folder({ "api/notes.txt": "mine" });
  const child = Bun.spawn([BINARY, "init", "api", "--docs", real.origin], { cwd, stderr: "ignore" });
  await until(() => real.requests.includes("/slow"));
  child.kill("SIGINT");
  expect(await child.exited).toBe(130);
  expect(readdirSync(join(cwd, "api"))).toEqual(["notes.txt"]);
});
