import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { postOffice } from "./support/harbor-scenario.ts";
import { folder, pdesk, serve } from "./support/pdesk.ts";
import { puppet } from "./support/puppet.ts";

/** As `init` words it. */
const DRAFTED =
  "List my parcels.\n\nThe API and its documentation are at {url}. Use that documentation and nothing else.\nIt must work.";

function expectNoDocs(prompt, task) {
  const [request, notice] = prompt.split("There are no docs for this task");
  expect(request).toMatch(task);
  expect(request).not.toMatch(/docs|documentation|nothing\s+else/);
  expect(notice).toMatch(/The API is at http:\/\/\S+\. Do your best/);
  expect(notice).not.toContain("docs");
}

test.each([
  ["parts-desk", /Our parts platform is at http\S+\. I'm not technical/],
  ["lending-library", /Our library system is at http\S+\.\nThe app must really work/],
])("serving %s with no docs says so, and keeps the task", async (scenario, task) => {
  await using sandbox = await serve([scenario, "--docs-mode", "none"]);
  expectNoDocs(sandbox.prompt, task);
});

test.each(["Build a desk.", "Build a desk using only the docs at {{url}}."])(
  "so does the prompt file %j",
  async (request) => {
    const cwd = folder({ "ask.md": request });
    await using sandbox = await serve(["--docs-mode", "none", "--prompt-file", "ask.md"], { cwd });
    expectNoDocs(sandbox.prompt, /^Build a desk\.\n\n$/);
  },
);

test("run tells it to the arm with no docs alone, whatever that is called", async () => {
  const { cwd, env } = postOffice({ prompt: DRAFTED, arms: ["html", { name: "bare", mode: "none" }] });
  await using agent = puppet(() => "true");
  const { code, stderr } = await pdesk(["run", "./post", ...agent.flag, "--out", "out"], { cwd, env });
  expect(code, stderr).toBe(0);
  const { bare, html } = Object.groupBy(agent.heard, ({ prompt }) =>
    prompt.includes("Use that documentation and nothing else.") ? "html" : "bare",
  );
  expectNoDocs(bare[0].prompt, /^List my parcels\.\n\nIt must work\.\n\n$/);
  expect(html[0].prompt).not.toContain("no docs");
});

test("a dry run shows the request as it is reworded", async () => {
  const { cwd, env } = postOffice({ prompt: DRAFTED, arms: ["html", "none"] });
  const dry = (...flags) =>
    pdesk(["run", "./post", "--agent", "cmd:true", "--dry-run", ...flags], { cwd, env });
  const [html, none] = (await dry("--json")).json().inputs.arms;
  expect(html.noDocsPrompt).toBeUndefined();
  expectNoDocs(none.noDocsPrompt.replace("{url}", "http://sandbox"), /^List my parcels\.\n\nIt must work/);
  expect((await dry()).stdout).toContain(
    "its request is:\n  List my parcels.\n\n  It must work.\n\n  There are no docs",
  );
});

test("a Harbor task with no docs has the same instruction", async () => {
  const { cwd, env, tasks } = postOffice({ prompt: DRAFTED, arms: ["html", "none"] });
  // The header of an Arm64 program spares the disk a copy of the real one.
  const binary = join(
    folder({ pdesk: Buffer.from(`7f454c46020101${"00".repeat(9)}0200b700`, "hex") }),
    "pdesk",
  );
  const flags = ["--out", "tasks", "--binary", binary, "--env", "POST_ADMIN_KEY"];
  const { code, stderr } = await pdesk(["export", "harbor", "post", ...flags], { cwd, env });
  expect(code, stderr).toBe(0);
  expectNoDocs(
    readFileSync(join(tasks, "post-none/instruction.md"), "utf8"),
    /^List my parcels\.\n\nIt must work/,
  );
});
