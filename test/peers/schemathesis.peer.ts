import { expect, test } from "bun:test";
import { join } from "node:path";
import { EXAMPLE_IDENTITY } from "../../src/builtin/parts-desk/methods/jobs.ts";
import { METHODS } from "../../src/builtin/parts-desk/methods/table.ts";
import { CLIENT, headersOf, install, SUPPLIER } from "../support/parts-desk.ts";
import { folder, PROJECT, serve } from "../support/pdesk.ts";

const SCHEMATHESIS = join(PROJECT, ".tools/schemathesis/bin/schemathesis");
/** The sandbox would send its events to the URLs that Schemathesis makes up. */
const LEFT_OUT = "webhooks.subscribe";
/** With nothing subscribed, and offers that are hard to guess, these may get no answer of 200. */
const NO_SUCCESS = [LEFT_OUT, "webhooks.unsubscribe", "repairer.procurements.insert"];
const FLAGS = [
  ...["--checks=all", "--phases=examples,coverage,fuzzing", `--exclude-operation-id=${LEFT_OUT}`],
  ...["--seed=1", "--max-examples=10", "--generation-database=none", "--suppress-health-check=all"],
  ...["--no-shrink", "--no-color"],
];

/** Records that exist, so that made-up requests reach the answers of 200 and not only those of 404. */
async function configFor(url) {
  const desk = await install(url);
  const job = await desk.openJob({ external_id: EXAMPLE_IDENTITY.external });
  const order = await desk.order(job);
  await desk.call("supplier.procurements.confirm", { procurement_id: order.id }, SUPPLIER);
  const known = {
    ...CLIENT,
    site_id: job.site_id,
    work_provider_id: job.work_provider_id,
    procurement_id: order.id,
    "identity.id": job.id,
    "identity.external": job.external_id,
    "offer_ids[*]": order.lines[0].offer_id,
  };
  const dictionaries = {};
  const drawnFrom = (values) =>
    Object.fromEntries(
      Object.entries(values).map(([field, value]) => {
        const dictionary = `d${Object.keys(dictionaries).length}`;
        dictionaries[dictionary] = { values: [value] };
        return [`body.${field}`, { dictionary, probability: 0.9 }];
      }),
    );
  // Its parts are replaced, which would void the other job's offers.
  const spare = await desk.openJob();
  const ofSpare = drawnFrom({ "identity.id": spare.id, "identity.external": spare.external_id });
  return Bun.TOML.stringify({
    headers: credentialsOf(desk.key),
    parameters: drawnFrom(known),
    dictionaries,
    operations: [
      { "include-operation-id-regex": "^supplier\\.", headers: credentialsOf(SUPPLIER) },
      { "include-operation-id": "repairer.jobs.parts.insert", parameters: ofSpare },
    ],
  });
}

/** Schemathesis takes the header away, to see the call refused, only where it has this capital. */
function credentialsOf(key) {
  const { authorization, ...others } = headersOf(key);
  return { Authorization: authorization, ...others };
}

test("the Parts Desk API does what its OpenAPI file says, whatever is sent to it", async () => {
  const sandbox = await serve(["--docs-mode", "full"]);
  const cwd = folder({ "schemathesis.toml": await configFor(sandbox.url) });
  const before = sandbox.events("api_request").length;
  const run = Bun.spawn([SCHEMATHESIS, "run", `${sandbox.url}/openapi.json`, ...FLAGS], {
    cwd,
    env: { HOME: cwd },
    stderr: "pipe",
  });
  const printed = (await Promise.all([run.stdout.text(), run.stderr.text()])).join("");
  const code = await run.exited;
  await sandbox.stop();
  const calls = sandbox.events("api_request").slice(before);
  expect(code, printed).toBe(0);
  expect(calls.filter(({ method }) => method === LEFT_OUT)).toEqual([]);
  const succeeded = new Set(calls.filter(({ status }) => status === 200).map(({ method }) => method));
  const unreached = METHODS.map(({ name }) => name).filter((name) => !succeeded.has(name));
  expect(unreached.filter((name) => !NO_SUCCESS.includes(name))).toEqual([]);
});
