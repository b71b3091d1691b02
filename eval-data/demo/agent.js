// The demo's stand-in for an agent. It copies the request from the page as served, right or wrong.
const { readFileSync, writeFileSync } = require("node:fs");

async function build(docs) {
  const page = await (await fetch(`${docs}/docs/parcels`)).text();
  const [request] = /\/v1\/parcels\?\w+=\w+/.exec(page);
  writeFileSync(
    "list.js",
    `fetch(process.env.POST_URL + "${request}").then((answer) => answer.json()).then((all) => console.log(all.map(({ to }) => to).join()));`,
  );
}

const [docs] = /http:\/\/[\d.]+:\d+/.exec(readFileSync(0, "utf8")) ?? [];
if (docs) build(docs);
else console.log("Ready.");
