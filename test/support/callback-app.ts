import { scenario } from "./acme.ts";
import { folder, pdesk } from "./pdesk.ts";

/** A server on port 3000 that says its name, has the API call it back, and shows what it was told. */
export const appNamed = (name) => `let told = "nothing";
require("http").createServer(async (request, answer) => {
  if (request.url === "/name") return answer.end("${name}");
  if (request.url.startsWith("/hook/")) return answer.end((told = request.url.slice(6)));
  await fetch(process.env.ACME_URL + "/v1/orders?tell=http://localhost:3000/hook/${name}");
  answer.setHeader("content-type", "text/html");
  answer.end("<p>" + (told === "${name}" ? "Called back" : "Told " + told));
}).listen(3000);`;

const CALLS_BACK = `Bun.serve({ hostname: "127.0.0.1", port: process.env.PORT, async fetch({ url }) {
  const tell = new URL(url).searchParams.get("tell");
  return Response.json(tell ? await fetch(tell).then(({ ok }) => ok, () => false) : []);
} });`;

/** Settles for each caller once there have been this many. */
export function meeting(size) {
  const { promise, resolve } = Promise.withResolvers();
  let present = 0;
  return () => (++present === size ? resolve() : promise);
}

/** A scenario whose API calls an app back, and whose one outcome is that the app says so. */
export const callbackScenario = () =>
  scenario({
    api: { command: `"${process.execPath}" api.js`, files: "api", baseUrlVariable: "ACME_URL" },
    files: { "api/api.js": CALLS_BACK },
    config: {
      outcomes: [
        {
          title: "Is called back",
          pages: ["index.md"],
          evidence: [{ calls: "listOrders", text: "Called back" }],
        },
      ],
    },
  });

export const checkCallback = async (source) => {
  const acme = callbackScenario();
  return (await pdesk(["check", acme, folder({ "server.js": source }), "--port", "0", "--json"])).json()
    .checks[0];
};
