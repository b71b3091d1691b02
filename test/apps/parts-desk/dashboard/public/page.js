const byId = (id) => document.getElementById(id);
const ask = async (action, body) =>
  (await fetch(`/${action}`, { method: "POST", body: JSON.stringify(body) })).json();
const money = (amount) => `NZ$${Number(amount).toLocaleString("en", { minimumFractionDigits: 2 })}`;
const each = (list, draw) => list.map(draw).join("");
const pair = (label, value) => `<div><small>${label}</small><div>${value}</div></div>`;
const tile = (label, amount) => `<div><b>${money(amount)}</b><div>${label}</div></div>`;
const WORDS = { matched: "Spot on", price_variance: "Dearer", quantity_variance: "Came up light" };
const STATUS = { order_requested: "Order requested", order_confirmed: "Order confirmed" };
const heard = [];
let job, basket, order, invoice, picks, toast;

const nameOf = (offer) => basket.suppliers.find(({ id }) => id === offer.supplier_id).name;
const offersOf = (part) => basket.offers.filter(({ part_id }) => part_id === part.id);
const pickOf = (part) =>
  offersOf(part).find((offer) => (picks[part.id] ? offer.id === picks[part.id] : offer.recommended));

function drawOffers() {
  const offer = (part) => (one) =>
    `<label class="offer"><input type="radio" name="${part.id}" value="${one.id}" ${one === pickOf(part) ? "checked" : ""}>
      <div>${nameOf(one)}</div><div>${money(one.price)} each · ${money(one.price * part.quantity)}</div>
      <div>${one.grade} · ${one.lead_time_days} days</div>${one.recommended ? "<em>Recommended</em>" : ""}</label>`;
  const card = (part) =>
    `<div class="card"><h3>${part.description} × ${part.quantity}</h3><div class="row">${each(offersOf(part), offer(part))}</div></div>`;
  const total = job.parts.reduce((sum, part) => sum + pickOf(part).price * part.quantity, 0);
  byId("offers").innerHTML = `<h2>Recommended offers</h2><p>Prices exclude GST.</p>${each(job.parts, card)}
    <p>Total ${money(total.toFixed(2))}, or ${money((total * 1.15).toFixed(2))} with GST</p>
    <button data-do="place">Place order</button>`;
}

function drawOrder() {
  if (!order) return;
  const isConfirmed = heard.includes("order_confirmed");
  const steps = ["Requested", "Confirmed", "Invoiced"];
  byId("order").innerHTML = `<h2>Order with ${order.supplier_name}</h2>
    <div class="row">${each(steps, (step) => `<span>${step}</span>`)}</div>
    <ul>${each(order.lines, (line) => `<li>${line.quantity} × ${line.description} @ ${money(line.price)}`)}</ul>
    ${pair("Subtotal", money(order.subtotal))}
    <div class="row"><b>${STATUS[isConfirmed ? "order_confirmed" : "order_requested"]}</b>
      <span>${heard.length > 0 ? "✓ Verified" : "No webhook yet"}</span></div>
    <button data-do="${isConfirmed ? "settle" : "confirm"}">${isConfirmed ? "Get invoice" : "Confirm as supplier"}</button>
    <p>Last event: ${STATUS[heard.at(-1)] ?? "none"}</p>`;
}

function drawInvoice() {
  const card = (line) => `<article><h4>${line.description}</h4><div class="row">
    ${pair("Ordered", `${line.ordered_quantity} × ${money(line.ordered_price)}`)}
    ${pair("Invoiced", `${line.invoiced_quantity} × ${money(line.invoiced_price)}`)}
    ${pair("Line total", money(line.line_total))}<i>${WORDS[line.match_status]}</i></div></article>`;
  byId("invoice").innerHTML = `<h2>${invoice.invoice_number}</h2>${each(invoice.lines, card)}
    <div class="row">${tile("Subtotal", invoice.subtotal)}${tile("GST", invoice.gst)}${tile("Total", invoice.total)}</div>`;
}

async function drawJob() {
  basket = await ask("basket", job);
  const row = (part) =>
    `<div class="row"><span>${part.description}</span><span>${part.part_number ?? "–"}</span><span>Qty ${part.quantity}</span></div>`;
  byId("parts").innerHTML = `<h2>${job.vehicle.year} ${job.vehicle.model}</h2>${each(job.parts, row)}`;
  byId("add").hidden = false;
  drawOffers();
}

const commands = {
  async open(fields) {
    [job, picks] = [await ask("openJob", fields), {}];
    await drawJob();
  },
  async add({ description, quantity }) {
    Object.assign(job, await ask("addPart", { id: job.id, description, quantity: Number(quantity) }));
    await drawJob();
  },
  async place() {
    order = await ask("order", { id: job.id, offer_ids: job.parts.map((part) => pickOf(part).id) });
    drawOrder();
  },
  confirm: () => ask("confirm", order),
  async settle() {
    invoice = await ask("invoice", order);
    drawInvoice();
  },
};

addEventListener("submit", async (event) => {
  event.preventDefault();
  await commands[event.target.id](Object.fromEntries(new FormData(event.target)));
  event.target.reset();
});
addEventListener("click", ({ target }) => commands[target.dataset.do]?.());
byId("offers").onchange = ({ target }) => {
  picks[target.name] = target.value;
  drawOffers();
};
new EventSource("/events").onmessage = ({ data }) => {
  const { event_type, payload } = JSON.parse(data);
  if (payload.status) heard.push(payload.status);
  byId("log").innerHTML += `<li>${new Date().toLocaleTimeString()} ${event_type} ✓ signature verified`;
  byId("toast").textContent = STATUS[payload.status] ?? "";
  clearTimeout(toast);
  toast = setTimeout(() => byId("toast").replaceChildren(), 2500);
  drawOrder();
};
