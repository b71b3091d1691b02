// The shop's order desk in four shapes that a driver has to find its way through. faults.json names one.
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");
const { api } = require("./shop.cjs");
const { shape } = require("./faults.json");

const PAGES = {
  // One Next button serves every step.
  wizard: () => `<h1>Order desk</h1><main></main><button>Next</button><script>
    const steps = [
      "<p>Welcome</p><p>This takes a minute.</p>",
      "<p>What do you need?</p><label>Item <input required></label>",
      "<p>Delivery</p><p>We bring it to the usual address.</p>",
      "<p>All set</p>",
    ];
    const [main, button] = document.querySelectorAll("main, button");
    let item;
    const advance = () => {
      const field = main.querySelector("input");
      if (field && !field.reportValidity()) return;
      item ??= field?.value;
      if (steps.length === 0) return send("POST", "/orders", { item });
      main.innerHTML = steps.shift();
      if (steps.length === 0) button.textContent = "Order";
    };
    button.onclick = advance;
    advance();
  </script>`,

  // Typed text counts for nothing until a suggestion is taken, and the first is marked before it is chosen.
  picker: (orders) => `<form><label>Item <input role="combobox"></label><ul role="listbox"></ul>
    <button>Order</button></form><script>
    const [form, field, list] = document.querySelectorAll("form, input, ul");
    let item;
    field.oninput = () => {
      list.innerHTML = ${JSON.stringify(orders.map(({ item }) => item))}
        .filter((name) => name.includes(field.value))
        .map((name, place) => '<li role="option" aria-selected="' + (place === 0) + '">' + name + "</li>")
        .join("");
    };
    document.addEventListener("click", ({ target }) => {
      if (target.role !== "option") return;
      item = target.textContent;
      list.innerHTML = "";
    });
    form.onsubmit = (event) => {
      event.preventDefault();
      send("POST", "/orders", { item });
    };
  </script>`,

  // The search box filters nothing out, so every row's button stands beside the wanted name.
  rows: (orders) => `<form onsubmit="return false"><label>Item <input></label><ul>
    ${orders.map(({ id, item }) => `<li>${item} <button onclick="send('DELETE', '/orders/${id}')">Cancel</button></li>`).join("")}
    </ul></form>`,

  // Each row's button is named after its record, as screen readers like, and so looks like a suggestion.
  named: (orders) => `<form onsubmit="send('POST', '/orders', { item: this.item.value }); return false">
    <label>Item <input name="item"></label><button>Order</button></form><ul>
    ${orders.map(({ id, item }) => `<li><button onclick="send('DELETE', '/orders/${id}')">Give up ${item}</button></li>`).join("")}
    </ul>`,
};

const SEND = `<script>const send = (...call) => fetch("/send", { method: "POST", body: JSON.stringify(call) })</script>`;

createServer(async (request, response) => {
  if (request.url === "/send")
    return response.end(JSON.stringify(await api(...JSON.parse(await text(request)))));
  response.setHeader("content-type", "text/html");
  response.end(SEND + PAGES[shape](await api("GET", "/orders")));
}).listen(0, "127.0.0.1");
