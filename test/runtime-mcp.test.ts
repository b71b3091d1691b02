import { expect, test } from "bun:test";
import { basename } from "node:path";
import { VIN } from "./support/parts-desk.ts";
import { pdesk, serve } from "./support/pdesk.ts";
import { mcpClient } from "./support/servers.ts";

test("the official client takes a job to a reconciled invoice, guided by the errors", async () => {
  await using sandbox = await serve(["--runtime-mcp"]);
  expect(basename(sandbox.log)).toBe("runtime-mcp.log");
  expect(sandbox.prompt).toContain(VIN);
  await using mcp = await mcpClient(sandbox.runtimeMcp);
  const use = async (name, args, fails = false) => {
    const { text, isError } = await mcp.use(name, args);
    expect([name, isError]).toEqual([name, fails]);
    return JSON.parse(text);
  };
  const row = async () => (await pdesk(["score", sandbox.log, "--json"])).json().rows[0];

  expect((await use("open_job", { vin: "123" }, true)).next).toContain("VIN");
  expect((await use("get_offers", { job_id: "x" }, true)).next).toContain("list_jobs");
  const { job_id, parts } = await use("open_job", { vin: VIN });
  expect((await use("add_part", { job_id, description: "Clip" })).parts).toHaveLength(parts.length + 1);
  expect((await use("remove_part", { job_id, part_id: parts[0].id })).parts).toHaveLength(parts.length);
  const { suppliers } = await use("get_offers", { job_id });

  const stuck = await use("place_order", {
    job_id,
    supplier: suppliers.find((each) => !each.can_confirm).name,
    part_ids: [parts[1].id],
  });
  expect((await use("confirm_order", { order_id: stuck.order_id }, true)).next).toContain("place_order");
  const { order_id, lines } = await use("place_order", { job_id });
  expect(lines).toHaveLength(parts.length - 1);
  expect((await use("reconcile_invoice", { order_id }, true)).next).toContain("confirm_order");
  expect((await row()).runtime.goalReached).toBe(false);
  expect((await use("confirm_order", { order_id })).status).toBe("order_confirmed");
  expect((await use("reconcile_invoice", { order_id })).invoice).toMatchObject({
    status: "reconciled",
    total: expect.stringMatching(/^\d+\.\d\d$/),
  });
  expect((await use("list_jobs")).jobs).toHaveLength(1);
  expect((await use("get_job", { job_id })).orders).toHaveLength(2);

  expect(await row()).toMatchObject({
    arm: "runtime-mcp",
    mode: "none",
    docs: { fetches: 0 },
    runtime: { calls: 14, errors: 4, goalReached: true },
  });
  expect((await sandbox.get("/docs/index")).status).toBe(404);
});

test("it is off in the docs configurations, and a row of its own beside them", async () => {
  await using full = await serve(["--docs-mode", "full"]);
  expect((await full.get("/runtime-mcp", { method: "POST", body: "{}" })).status).toBe(404);
  await using _runtime = await serve(["--runtime-mcp"], { cwd: full.cwd });
  const { stdout } = await pdesk(["score"], { cwd: full.cwd });
  expect(stdout).toMatch(/^docs-mcp +full .*\nruntime-mcp +none /m);
  expect(stdout).toMatch(/Runtime MCP\n.*\n +runtime-mcp +0 +0 +no/);
});
