import { expect, test } from "bun:test";
import { scenario } from "../support/acme.ts";
import { CONFINES, folder, pdesk } from "../support/pdesk.ts";
import { localServer } from "../support/webhooks.ts";

const ORDERS = "https://api.acme.example/v1/orders";
const python = (library) => ({
  "requirements.txt": library,
  "orders.py": `import ${library}\n${library}.get("${ORDERS}").raise_for_status()`,
});
const GO = {
  "go.mod": "module orders\ngo 1.18",
  "main.go": `package main\nimport "net/http"\nfunc main() { if _, err := http.Get("${ORDERS}"); err != nil { panic(err) } }`,
};
const JAVA = {
  "Orders.java": `class Orders { public static void main(String[] a) throws Exception { new java.net.URL("${ORDERS}").openStream(); } }`,
};

for (const [name, run, app, status] of [
  ["requests", "python3 orders.py", python("requests"), "pass"],
  ["httpx", "python3 orders.py", python("httpx"), "pass"],
  ["Go", ".pdesk/app", GO, "pass"],
  ["Java, which has a store of its own,", "java Orders.java", JAVA, "undetermined"],
])
  test.if(CONFINES && Bun.which(app === GO ? "go" : run.split(" ")[0]) !== null)(
    `${name} calls a production host: ${status}`,
    async () => {
      await using upstream = localServer(() => Response.json([]));
      const evidence = [{ run, calls: "listOrders", timeoutSeconds: 200 }];
      const outcomes = [{ title: "Lists", pages: ["index.md"], evidence }];
      const acme = scenario({ api: { upstream: upstream.url }, config: { outcomes } });
      const checked = await pdesk(["check", acme, folder(app), "--port", "0", "--json"], {
        env: process.env,
      });
      expect(checked.json().checks[0].status, checked.stdout).toBe(status);
    },
  );
