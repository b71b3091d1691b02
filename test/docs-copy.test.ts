import { expect, test } from "bun:test";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readDocsCopy } from "../src/record/docs-copy.ts";
import { trialReaders } from "../src/record/trial-reader.ts";
import { scenario, specWith } from "./support/acme.ts";
import { folder, pdesk, serve, until } from "./support/pdesk.ts";
import { mcpClient } from "./support/servers.ts";

const including = (title) =>
  `---\ntitle: ${title}\n---\nimport Auth from "/snippets/auth.mdx";\n\n<Auth />\n`;
const FILES = {
  "docs/orders.mdx": including("Orders"),
  "docs/refunds.mdx": including("Refunds"),
  "docs/snippets/auth.mdx": "Send the key.\n",
  "docs/zebras.md": "# Zebras\n\nThey are striped.\n",
  "llms.txt": "# Acme\n\n- [Orders](https://acme.example/help/orders)\n",
};
const acme = (files, config) =>
  scenario({
    api: { upstream: "http://127.0.0.1:9" },
    docs: { llms: "llms.txt" },
    files: { ...FILES, ...files },
    config,
  });
const trialOf = ({ log }) => log.replace(/log$/, "trial");
const kept = (sandbox) =>
  readDocsCopy(trialOf(sandbox)).texts.map(({ source, pages }) => `${source} ${pages}`);
const linesOf = (sandbox) =>
  readFileSync(join(trialOf(sandbox), "docs.jsonl"), "utf8")
    .trimEnd()
    .split("\n");

test("each surface's pages are kept as they were written, by the time that they are delivered", async () => {
  await using sandbox = await serve([acme(), "--docs-mode", "full"]);
  await using mcp = await mcpClient(sandbox.mcp);
  await sandbox.get("/docs/index", { method: "HEAD" });
  for (const path of ["/docs/orders", "/docs/orders.md", "/docs/refunds.md", "/docs/nothing", "/llms.txt"])
    await sandbox.get(path);
  await mcp.use("get_doc", { page: "keys" });
  await mcp.use("search_docs", { query: "striped" });

  expect(kept(sandbox)).toEqual([
    "orders.mdx /docs/orders",
    "snippets/auth.mdx /docs/orders,/docs/refunds",
    "refunds.mdx /docs/refunds",
    "../llms.txt /llms.txt",
    "keys.md /docs/keys",
    "zebras.md /docs/zebras",
  ]);
  const { docs } = await trialReaders([sandbox.log], [])[0].files();
  expect([0, 1, 3].map((at) => docs.texts[at].text)).toEqual(
    ["docs/orders.mdx", "docs/snippets/auth.mdx", "llms.txt"].map((name) => FILES[name]),
  );
  expect(linesOf(sandbox)).toHaveLength(7);
  expect((await pdesk(["score", sandbox.log, "--json"])).json().rows[0].transcripts).toEqual([]);
});

test("the copy survives a kill, a cut-off line, an edit and a resume", async () => {
  const [source, cwd] = [acme(), folder()];
  await using first = await serve([source, "--docs-mode", "html"], { cwd });
  await first.get("/docs/orders");
  await first.stop("SIGKILL");
  appendFileSync(
    join(trialOf(first), "docs.jsonl"),
    '{"format":1,"source":"keys.md","pages":["/docs/keys"],"text":"# K',
  );
  expect(kept(first)).toHaveLength(2);

  writeFileSync(join(source, "docs/snippets/auth.mdx"), "Send two keys.\n");
  await using second = await serve([source, "--docs-mode", "html", "--resume"], { cwd });
  for (const path of ["/docs/keys", "/docs/orders", "/docs/refunds"]) await second.get(path);
  await second.stop();
  const { texts, api } = readDocsCopy(trialOf(second));
  expect(texts.slice(1, 3)).toEqual([
    { source: "snippets/auth.mdx", pages: ["/docs/orders", "/docs/refunds"], text: "Send the key.\n" },
    { source: "keys.md", pages: ["/docs/keys"], text: "# Keys\n" },
  ]);
  expect(linesOf(second)).toHaveLength(6);
  expect(api).toEqual({
    spec: specWith("/v1"),
    hosts: ["https://api.acme.example"],
    otherPaths: [],
    isMock: false,
  });
});

test("the full text keeps every page, and trials with the same docs share them", async () => {
  const source = acme(
    Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`docs/p${at}.md`, `# Page ${at}\n`])),
  );
  await using running = await serve([source, "--docs-mode", "full"]);
  await using stopped = await serve([source, "--docs-mode", "full"]);
  for (const sandbox of [running, stopped]) await sandbox.get("/llms-full.txt");
  await stopped.stop();
  const whole = readDocsCopy(trialOf(stopped));
  expect(new Set(whole.texts.flatMap(({ pages }) => pages))).toEqual(
    new Set(stopped.events("docs_request")[0].pages),
  );
  expect(whole.texts.filter(({ generated }) => generated)).not.toBeEmpty();

  const copy = await until(() => {
    const sofar = readDocsCopy(trialOf(running));
    return sofar?.api && sofar.texts.length === whole.texts.length && sofar;
  });
  expect(copy.api).toBe(whole.api);
  expect(copy.texts[0]).toBe(whole.texts[0]);
});

test("known secrets are masked in the copy, and its lines keep their numbers", async () => {
  const key = "acme_7f3k9d2m8x1q5z6w";
  const spec = { ...specWith("/v1"), "x-key": key };
  const files = {
    "docs/keys.md": `# Keys\n\n${key.slice(0, 12)}\n${key.slice(12)}\nLast\n`,
    "openapi.json": JSON.stringify(spec),
  };
  await using sandbox = await serve([acme(files, { setup: `echo ACME_KEY=${key}` }), "--docs-mode", "html"]);
  await sandbox.get("/docs/keys");
  await sandbox.stop();
  const { texts, api } = readDocsCopy(trialOf(sandbox));
  expect([texts[0].text, api.spec["x-key"]]).toEqual([
    "# Keys\n\n[masked:ACME_KEY]\n\nLast\n",
    "[masked:ACME_KEY]",
  ]);
});

test("a damaged copy of the OpenAPI file is named, and a trial with no copy has none", async () => {
  await using sandbox = await serve(["--docs-mode", "html"]);
  await sandbox.stop();
  const file = join(trialOf(sandbox), "described-api.json.gz");
  expect([readDocsCopy(trialOf(sandbox)).api.isMock, existsSync(file)]).toEqual([true, true]);
  writeFileSync(file, "not gzip");
  const { code, stderr } = await pdesk(["score", sandbox.log]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("described-api.json.gz is damaged")]);
  expect(readDocsCopy(folder())).toBeUndefined();
  expect(() => readDocsCopy(folder({ "docs.jsonl": '{"format":"1"}\n' }))).toThrow("docs.jsonl is damaged");
});
