import { join } from "node:path";
import { INTEGRATION_HEADER } from "../../src/builtin/parts-desk/credentials.ts";
import { pathOf } from "../../src/builtin/parts-desk/method.ts";
import { getJob } from "../../src/builtin/parts-desk/methods/jobs.ts";
import { scoreLogs } from "../../src/findings/score-trials.ts";
import { grouped } from "../../src/system/text/plural.ts";
import { requestRate } from "./load.ts";
import { type Bench, median, repeat, startPdesk, startServer } from "./measure.ts";
import { installApp } from "./world.ts";

const SECONDS = 2;
const ROUNDS = 5;

/** Reads one job with both headers. Prism mocks the sandbox's own OpenAPI file; the bare server answers the same JSON. */
export const benchApi: Bench = async (cwd) => {
  const prismPath = process.env.PRISM;
  if (!prismPath) throw new Error("Run this with `make bench`, which installs Prism");
  await using pdesk = await startPdesk(["--docs-mode", "full"], cwd);
  const { key, openJob } = await installApp(pdesk.url);
  const job = await openJob();
  await Bun.write(join(cwd, "openapi.json"), await fetch(`${pdesk.url}/openapi.json`));
  await using prism = await startServer(
    (port) => [prismPath, "mock", "--verboseLevel", "silent", "--port", port, "openapi.json"],
    cwd,
  );
  const serveJob = `const job = ${JSON.stringify(job)}; Bun.serve({ hostname: "127.0.0.1", port: process.argv[1], development: false, fetch: () => Response.json(job) })`;
  await using bare = await startServer((port) => [process.execPath, "-e", serveJob, port], cwd);

  const headers = {
    "content-type": "application/json",
    authorization: `Bearer ${key.api_key}`,
    [INTEGRATION_HEADER]: key.integration_id,
  };
  const load = ({ url }: { url: string }): ReturnType<typeof requestRate> =>
    requestRate(url + pathOf(getJob), headers, JSON.stringify({ identity: { id: job.id } }), SECONDS);
  // The servers take turns, so that a busy moment on the machine does not fall on one alone. The first round warms up.
  const all = await repeat(ROUNDS + 1, async () => ({
    pdesk: await load(pdesk),
    prism: await load(prism),
    bare: await load(bare),
  }));
  const logged = (await scoreLogs([join(cwd, "docs-mcp.log")])).trials[0]?.score.row.api?.requests ?? 0;
  if (logged < all.reduce((sum, round) => sum + round.pdesk.answered, 0))
    throw new Error("Answered requests are missing from the log");

  const rate = (name: "pdesk" | "prism" | "bare"): number =>
    median(all.slice(1).map((round) => round[name].rate));
  const [overPrism, ofBare] = [rate("pdesk") / rate("prism"), rate("pdesk") / rate("bare")];
  return [
    { what: "pdesk", value: `${grouped(Math.round(rate("pdesk")))} a second` },
    { what: "Prism", value: `${grouped(Math.round(rate("prism")))} a second` },
    { what: "bare Bun.serve", value: `${grouped(Math.round(rate("bare")))} a second` },
    { what: "against Prism", value: `${overPrism.toFixed(1)}x`, target: "25x", met: overPrism >= 25 },
    { what: "against Bun.serve", value: `${ofBare.toFixed(2)}x`, target: "0.50x", met: ofBare >= 0.5 },
  ];
};
