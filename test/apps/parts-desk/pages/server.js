// Server-rendered pages with no script: a job list, required extra fields, radio buttons, a supplier's portal,
// and a page that reloads itself. Bad deliveries get 200 and are listed as rejected.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { actions } from "./desk.js";
import { call } from "./platform.js";
import { isRepeat, subscribe, verify } from "./webhooks.js";

const log = [];
const invoices = new Map();
const WORDS = { matched: "As ordered", price_variance: "Price differs", quantity_variance: "Qty differs" };
const rows = (list) => `<table>${list.map((cells) => `<tr><td>${cells.join("<td>")}`).join("")}</table>`;
const form = (action, label, fields = "") =>
  `<form method=post action="${action}">${fields}<button>${label}</button></form>`;

const pages = {
  async ""() {
    const { items } = await call("repairer.jobs.list");
    const link = (job) => [job.vehicle.vin, job.vehicle.model, `<a href="/job/${job.id}">Open</a>`];
    return `<h2>Jobs</h2>${rows(items.toReversed().map(link))}<a href=/new>New job</a>`;
  },
  new: () =>
    form(
      "/new",
      "Create",
      `<p><label>Customer <input name=customer required></label>
       <p><label>Claim number <input name=claim></label>
       <p><label>Vehicle identification <input name=vin required pattern=".{17}"></label>
       <p><label>Payer <select name=payer required><option value="">Choose…<option>Insurer</select></label>`,
    ),
  async job(id) {
    const { vehicle, parts } = await call("repairer.jobs.get", { identity: { id } });
    return `<h2>${vehicle.model} ${vehicle.vin}</h2><ul><li>${parts.map((part) => part.description).join("<li>")}</ul>
      ${form(`/wreck/${id}`, "Delete job")}
      <details><summary>Something missing?</summary>${form(`/job/${id}`, "Save", "<input name=description>")}</details>
      <a href="/offers/${id}">Continue →</a>`;
  },
  async offers(id) {
    const { parts } = await call("repairer.jobs.get", { identity: { id } });
    const { offers, suppliers } = await actions.basket({ id });
    const option = ({ id, part_id, supplier_id, price, recommended }) =>
      `<label><input type=radio name=${part_id} value=${id} ${recommended ? "checked" : ""}>
       ${suppliers.find((each) => each.id === supplier_id).name} NZD ${Number(price)}</label>`;
    const choices = (part) => offers.filter(({ part_id }) => part_id === part.id).map(option);
    return form(
      `/offers/${id}`,
      "Place order",
      rows(parts.map((part) => [part.description, ...choices(part)])),
    );
  },
  order(id) {
    const mine = log.filter((entry) => entry.order === id);
    const isConfirmed = mine.some(({ what, ok }) => ok && what.endsWith("confirmed"));
    return `<meta http-equiv=refresh content=1><h2>Order ${id.slice(0, 8)}</h2>
      <p>Status: ${isConfirmed ? "confirmed" : "awaiting the supplier"}<p>As of ${new Date().toISOString()}
      ${rows(mine.map(({ what, ok }) => [what, ok ? "signature verified" : "rejected"]))}
      ${isConfirmed ? `<a href="/invoice/${id}">Invoice</a>` : ""}`;
  },
  async supplier() {
    const { items } = await call("repairer.procurements.list");
    const accept = ({ id, status }) =>
      status === "order_requested" ? form(`/supplier/${id}`, "Accept") : "Done";
    return `<h2>Orders received</h2>${rows(items.toReversed().map((order) => [order.id.slice(0, 8), accept(order)]))}`;
  },
  invoice(id) {
    const { lines, total } = invoices.get(id) ?? {};
    if (!lines) return form(`/invoice/${id}`, "Reconcile now");
    return `${rows(lines.map((line) => [WORDS[line.match_status], line.description, line.line_total]))}<p>To pay: ${total}`;
  },
};

const posts = {
  new: async (_id, fields) => `/job/${(await actions.openJob(fields)).id}`,
  job: (id, { description }) => actions.addPart({ id, description }).then(() => `/job/${id}`),
  offers: async (id, fields) =>
    `/order/${(await actions.order({ id, offer_ids: Object.values(fields) })).id}`,
  supplier: (id) => actions.confirm({ id }).then(() => "/supplier"),
  invoice: async (id) => invoices.set(id, await actions.invoice({ id })) && `/invoice/${id}`,
  wreck: () => process.exit(1),
};

const server = createServer(async (request, response) => {
  const [, name, id] = request.url.split("/");
  const body = await buffer(request);
  try {
    if (name === "hook") {
      const { event_type, payload } = JSON.parse(body);
      const ok = verify(body, request.headers["partly-hmac-sha256"]);
      if (!(ok && isRepeat(ok))) log.push({ what: event_type, order: payload.id, ok });
      return response.end();
    }
    if (request.method === "POST") {
      const location = await posts[name](id, Object.fromEntries(new URLSearchParams(String(body))));
      return response.writeHead(303, { location }).end();
    }
    const nav =
      '<nav><a href=/>Jobs</a> <a href=/supplier>Supplier portal</a> <a href="http://localhost:1/">Orders elsewhere</a></nav>';
    const page = `<!doctype html><title>Desk</title>${nav}${await pages[name](id)}`;
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
  } catch (error) {
    response.writeHead(500, { "content-type": "text/plain" }).end(error.message);
  }
}).listen(0, "127.0.0.1", () => subscribe(`http://localhost:${server.address().port}/hook`));
