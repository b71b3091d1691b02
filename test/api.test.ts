import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020";
import { CLIENT, CONFIRMER, headersOf, install, post, SUPPLIER, VIN } from "./support/parts-desk.ts";
import { serve } from "./support/pdesk.ts";

let sandbox;
let app;
beforeAll(async () => {
  sandbox = await serve(["--docs-mode", "full"]);
  app = await install(sandbox.url);
});
afterAll(() => sandbox.stop());

const cents = (amount) => Number(amount.replace(".", ""));
const refusal = ({ status, body }) => [status, body.type, body.field];

describe("access", () => {
  test("of 50 concurrent installs with one code, one wins", async () => {
    const attempt = () =>
      post(sandbox.url, "integrations.insert", { ...CLIENT, access_code: "pdesk_demo_code" });
    const answers = await Promise.all(Array.from({ length: 50 }, attempt));
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(1);
    expect(answers.filter(({ body }) => body.type === "invalid_access_code")).toHaveLength(49);
  });

  test("a wrong client does not use the code up", async () => {
    const { access_code } = await app.call("/__sandbox/access-codes", CLIENT);
    const wrong = await post(sandbox.url, "integrations.insert", {
      ...CLIENT,
      client_secret: "x",
      access_code,
    });
    expect(refusal(wrong)).toEqual([401, "invalid_client", undefined]);
    expect((await post(sandbox.url, "integrations.insert", { ...CLIENT, access_code })).status).toBe(200);
  });

  test("both headers are needed, from one install, with the right scope", async () => {
    const other = await install(sandbox.url);
    const list = async (headers) =>
      (await sandbox.get("/api/2026-01/repairer.jobs.list", { method: "POST", headers })).status;
    const { authorization, ...idOnly } = headersOf(app.key);
    expect(await list(headersOf(app.key))).toBe(200);
    expect(await list({ authorization })).toBe(401);
    expect(await list(idOnly)).toBe(401);
    expect(await list(headersOf({ ...app.key, integration_id: other.key.integration_id }))).toBe(401);
    expect(await list(headersOf(SUPPLIER))).toBe(403);
    expect(refusal(await app.attempt("supplier.procurements.list"))).toEqual([403, "forbidden", undefined]);
  });
});

describe("jobs and parts", () => {
  test("any well-formed VIN gives a vehicle, and the documented one a Corolla", async () => {
    expect((await app.call("tier1.prepare", { vin: VIN.toLowerCase() })).vehicle).toMatchObject({
      vin: VIN,
      model: "Corolla",
      year: 2019,
      damage: "front-end",
    });
    for (const vin of ["11111111111111111", "WVWZZZ1JZXW000001", "ABCDEFGHJKLMNPRST"]) {
      expect((await app.openJob({ vehicle: { vin } })).parts.length).toBeGreaterThan(2);
    }
    expect(refusal(await app.attempt("tier1.prepare", { vin: "JTNK4RBE0K300001O" }))).toEqual([
      400,
      "bad_request",
      "vin",
    ]);
  });

  test("a job is found by either identity, by any install, and its reference is unique", async () => {
    const job = await app.openJob({ external_id: "Ō'Brien; DROP TABLE jobs" });
    const other = await install(sandbox.url);
    expect(await other.call("repairer.jobs.get", { identity: { external: job.external_id } })).toEqual(job);
    expect((await app.call("repairer.jobs.list")).items[0]).toEqual(job);
    const again = await app.attempt("repairer.jobs.insert", app.newJob({ external_id: job.external_id }));
    expect(refusal(again)).toEqual([409, "job_already_exists", undefined]);
    expect(refusal(await app.attempt("repairer.jobs.insert", app.newJob({ site_id: "x" })))).toEqual([
      404,
      "not_found",
      "site_id",
    ]);
    expect(refusal(await app.attempt("repairer.jobs.insert", app.newJob({ vehicle: {} })))).toEqual([
      400,
      "bad_request",
      "vehicle.vin",
    ]);
  });

  test("parts.insert sets the whole list, and its errors are bare strings", async () => {
    const job = await app.openJob();
    const identity = { id: job.id };
    const { parts } = await app.call("repairer.jobs.parts.insert", {
      identity,
      parts: [job.parts[1], { description: "Clip" }],
    });
    expect(parts).toEqual([
      job.parts[1],
      { id: expect.any(String), description: "Clip", part_number: null, quantity: 1, status: "estimated" },
    ]);

    const bad = await app.attempt("repairer.jobs.parts.insert", { identity, parts: [{ quantity: 1 }] });
    expect(bad).toEqual({ status: 400, body: "bad_request: parts[0].description is required." });
    expect(
      (await app.attempt("repairer.jobs.parts.insert", { identity, parts: [job.parts[0]] })).body,
    ).toStartWith("not_found");
    expect(
      (await app.attempt("repairer.jobs.parts.insert", { identity, parts: [parts[0], parts[0]] })).status,
    ).toBe(400);
    expect((await post(sandbox.url, "repairer.jobs.parts.insert", {})).body).toStartWith("unauthorized");
    expect((await app.call("repairer.jobs.get", { identity })).parts).toEqual(parts);
  });
});

describe("offers, orders and invoices", () => {
  test("each part has three offers and one recommended, and the basket names no currency", async () => {
    const job = await app.openJob();
    const identity = { id: job.id };
    const { parts } = await app.call("repairer.jobs.parts.insert", {
      identity,
      parts: [...job.parts, { description: "Anything" }],
    });
    const basket = await app.call("repairer.jobs.baskets.latest.get", { identity });
    expect(JSON.stringify(basket)).not.toMatch(/currency|NZD/i);
    for (const part of parts) {
      const offers = basket.offers.filter((offer) => offer.part_id === part.id);
      expect(new Set(offers.map((offer) => offer.supplier_id)).size).toBe(3);
      expect(offers.filter((offer) => offer.recommended)).toHaveLength(1);
    }
    expect(await app.call("repairer.jobs.baskets.latest.get", { identity })).toEqual(basket);

    const recommended = basket.offers.filter((offer) => offer.recommended).map(({ id }) => id);
    const mixed = await app.attempt("repairer.procurements.insert", { identity, offer_ids: recommended });
    expect(refusal(mixed)).toEqual([422, "mixed_suppliers", undefined]);
    expect((await app.call("repairer.jobs.get", { identity })).parts).toEqual(parts);
  });

  test("another world has other prices", async () => {
    await using elsewhere = await serve(["--docs-mode", "none"]);
    const prices = async (client) =>
      (await client.order(await client.openJob())).lines.map(({ price }) => price);
    expect(await prices(app)).toEqual(await prices(app));
    expect(await prices(await install(elsewhere.url))).not.toEqual(await prices(app));
  });

  test("an order is confirmed by its supplier, then reconciled to the cent", async () => {
    const job = await app.openJob();
    const order = await app.order(job);
    const byId = { procurement_id: order.id };
    expect(order).toMatchObject({
      status: "order_requested",
      currency_code: "NZD",
      supplier_name: CONFIRMER,
    });
    const { parts } = await app.call("repairer.jobs.get", { identity: { id: job.id } });
    expect(parts.map(({ status }) => status)).toEqual(job.parts.map(() => "ordered"));
    expect(refusal(await app.attempt("repairer.invoices.reconcile", byId))).toEqual([
      409,
      "not_confirmed",
      undefined,
    ]);

    const confirmed = await app.call("supplier.procurements.confirm", byId, SUPPLIER);
    expect(confirmed.status).toBe("order_confirmed");
    expect(await app.call("supplier.procurements.confirm", byId, SUPPLIER)).toEqual(confirmed);
    expect(await app.call("repairer.procurements.get", byId)).toEqual(confirmed);

    const invoice = await app.call("repairer.invoices.reconcile", byId);
    const subtotal = invoice.lines.reduce(
      (sum, line) => sum + cents(line.invoiced_price) * line.invoiced_quantity,
      0,
    );
    expect(cents(invoice.subtotal)).toBe(subtotal);
    expect(cents(invoice.gst)).toBe(Math.round((subtotal * 15) / 100));
    expect(cents(invoice.total)).toBe(subtotal + cents(invoice.gst));
    expect(invoice.lines.map((line) => line.match_status)).toEqual([
      "matched",
      "price_variance",
      "quantity_variance",
      "matched",
      "matched",
    ]);
    expect(await app.call("repairer.invoices.reconcile", byId)).toEqual(invoice);
  });

  test.each([
    [1, ["matched"]],
    [2, ["matched", "price_variance"]],
  ])("an order of %d lines", async (lines, statuses) => {
    const byId = { procurement_id: (await app.order(await app.openJob(), CONFIRMER, lines)).id };
    await app.call("supplier.procurements.confirm", byId, SUPPLIER);
    expect(
      (await app.call("repairer.invoices.reconcile", byId)).lines.map((line) => line.match_status),
    ).toEqual(statuses);
  });

  test("an order with another supplier is placed, but cannot be seen or confirmed by ours", async () => {
    const { id } = await app.order(await app.openJob(), "Harbourlight Recyclers");
    expect(
      refusal(await app.attempt("supplier.procurements.confirm", { procurement_id: id }, SUPPLIER)),
    ).toEqual([404, "not_found", undefined]);
    const ids = async (...call) => (await app.call(...call)).items.map((order) => order.id);
    expect(await ids("repairer.procurements.list")).toContain(id);
    expect(await ids("supplier.procurements.list", {}, SUPPLIER)).not.toContain(id);
  });
});

describe("bad input gets a coded 4xx, is logged, and changes nothing", () => {
  const INSERT = "/api/2026-01/repairer.jobs.insert";
  const padded = () => JSON.stringify({ ...app.newJob(), padding: "x".repeat(1024 * 1024) });
  test.each([
    ["malformed JSON", INSERT, "POST", () => JSON.stringify(app.newJob()).slice(0, -1), 400, "bad_request"],
    ["an array", INSERT, "POST", () => "[]", 400, "bad_request"],
    [
      "deep nesting",
      INSERT,
      "POST",
      () => `{"vehicle":${"[".repeat(200_000)}${"]".repeat(200_000)}}`,
      400,
      "bad_request",
    ],
    ["a wrong verb", INSERT, "PUT", () => JSON.stringify(app.newJob()), 405, "method_not_allowed"],
    ["a GET", INSERT, "GET", () => undefined, 405, "method_not_allowed"],
    ["an unknown method", "/api/2026-01/constructor", "POST", () => "{}", 404, "not_found"],
    [
      "another version",
      "/api/v1/repairer.jobs.insert",
      "POST",
      () => JSON.stringify(app.newJob()),
      404,
      "not_found",
    ],
    ["over 1 MiB", INSERT, "POST", padded, 413, "payload_too_large"],
    [
      "over 1 MiB with no length",
      INSERT,
      "POST",
      () => new Blob([padded()]).stream().pipeThrough(new TransformStream()),
      413,
      "payload_too_large",
    ],
  ])("%s", async (_name, path, method, body, status, type) => {
    const before = await app.call("repairer.jobs.list");
    const response = await sandbox.get(path, { method, body: body(), headers: headersOf(app.key) });
    expect([response.status, (await response.json()).type]).toEqual([status, type]);
    expect(sandbox.events().at(-1)).toMatchObject({ evt: "api_request", status, error: type });
    expect(await app.call("repairer.jobs.list")).toEqual(before);
  });
});

test("every method answers as the OpenAPI file says", async () => {
  const spec = await (await sandbox.get("/openapi.json")).json();
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const job = await app.openJob();
  const order = await app.order(job);
  const { access_code } = await app.call("/__sandbox/access-codes", CLIENT);
  const offer_ids = [order.lines[0].offer_id];
  const body = {
    ...CLIENT,
    ...app.newJob(),
    access_code,
    vin: VIN,
    identity: { id: job.id },
    parts: job.parts,
    offer_ids,
    procurement_id: order.id,
    url: "http://127.0.0.1:1/",
  };
  expect(Object.keys(spec.paths)).toHaveLength(18);
  for (const [path, { post: operation }] of Object.entries(spec.paths)) {
    for (const [sent, key] of [
      [body, path.includes("/supplier.") ? SUPPLIER : app.key],
      [{}, undefined],
    ]) {
      const answer = await post(sandbox.url, path, sent, key);
      expect([path, answer.status === 200]).toEqual([path, key !== undefined]);
      const { schema } = operation.responses[answer.status].content["application/json"];
      ajv.validate({ ...schema, components: spec.components }, answer.body);
      expect([path, ajv.errors]).toEqual([path, null]);
    }
  }
});

test("no key or secret reaches the log, even from a URL", async () => {
  const { secret } = await app.call("/__webhooks/subscribe", {
    url: "http://127.0.0.1:1/hook?token=private-token",
  });
  await sandbox.get(`/docs/${app.key.api_key}/${secret}?key=private-token`, {
    headers: { ...headersOf(app.key), "user-agent": SUPPLIER.api_key },
  });
  const log = readFileSync(sandbox.log, "utf8");
  expect(log).toContain("/docs/[masked:key]/[masked:key]");
  expect(log).not.toMatch(/pdesk_(key|whsec|code|demo_secret)|Bearer [^<]|private-token/);
});
