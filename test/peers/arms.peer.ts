import { expect, test } from "bun:test";
import { join } from "node:path";
import { run } from "../support/agents.ts";
import { pdesk } from "../support/pdesk.ts";
import { scriptedModel, toolsOf } from "./support/model.ts";
import { PEERS, settingOf } from "./support/peers.ts";

/** Codex offers the server's own tools only through its search, but adds tools for its resources. */
const isOfDocs = (name) => /mcp/i.test(name);

test.concurrent.each(PEERS)("$name has the Docs MCP in the full arm alone", async (peer) => {
  using model = scriptedModel({
    "Parts Desk": [{ mcp: "get_doc", input: { page: "/docs/webhooks" } }, { say: "I built nothing." }],
  });
  const { args, env } = settingOf(peer, model);
  const { attempts, out, stderr } = await run(
    ["parts-desk", "--agent", peer.agent, "--no-debrief", ...args],
    { env },
  );
  expect(attempts, stderr).toMatchObject([{ status: "fail" }, { status: "fail" }]);

  const [html, full] = ["html", "full"].map((arm) =>
    join(out, attempts.find((each) => each.arm === arm).log),
  );
  const { rows, warnings } = (await pdesk(["score", html, full, "--json"])).json();
  expect(rows.map(({ docs }) => docs.pages)).toEqual([[], [{ path: "/docs/webhooks", count: 1 }]]);
  expect(rows[0].tokens.total + rows[1].tokens.total).toBe(model.tokens("Parts Desk"));
  expect(warnings.filter((warning) => warning.includes("transcript/"))).toEqual([]);

  const offered = model.of("Parts Desk").map(toolsOf);
  expect(offered.map((tools) => tools.some(isOfDocs)).sort()).toEqual([false, false, true, true]);
  const rest = offered.map((tools) => tools.filter((name) => !isOfDocs(name)).join());
  expect(new Set(rest).size).toBe(1);
});
