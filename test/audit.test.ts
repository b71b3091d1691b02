import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { audited } from "./support/audit.ts";
import { expectRefusal } from "./support/own-docs.ts";
import { folder, pdesk } from "./support/pdesk.ts";

const FILES = {
  ".git/HEAD": "",
  "site/docs/how to.md": "# How\n\n[a <b>](gone.md) @team\n\n[status](/status) [out](https://example.com)",
};

test.concurrent("each output gives the findings and what was not checked", async () => {
  const cwd = folder(FILES);
  const output = async (...flags) => {
    const { stdout, code } = await pdesk(["audit", "--docs", "site/docs", ...flags], { cwd });
    expect(code).toBe(1);
    expect(stdout).toContain("1 confirmed finding and 1 lead in 1 page.");
    expect(stdout).toContain("to other sites, which pdesk does not contact");
    return stdout;
  };
  expect(await output()).toContain("1. how to.md:3 (confirmed, wrong)\n       > [a <b>](gone.md) @team");
  expect(await output("--markdown")).toContain(String.raw`\[a &lt;b&gt;\](gone.md) @&#8203;team`);
  expect(JSON.parse(await output("--json"))).toMatchObject({
    format: 1,
    findings: [{ line: 3 }, { line: 5 }],
  });
  await output("--sarif");
});

test.concurrent("SARIF has paths from the repository's root, and fingerprints that outlast a move", async () => {
  const root = folder(FILES);
  const sarif = async () =>
    (await pdesk(["audit", "--docs", "docs", "--sarif"], { cwd: join(root, "site") })).json();
  const { version, runs } = await sarif();
  const [{ results, tool }] = runs;
  expect(version).toBe("2.1.0");
  expect(results).toMatchObject([
    {
      ruleId: "link",
      level: "error",
      locations: [
        {
          physicalLocation: { artifactLocation: { uri: "site/docs/how%20to.md" }, region: { startLine: 3 } },
        },
      ],
    },
    { level: "note" },
  ]);
  expect(tool.driver.rules.map(({ id }) => id)).toContain("link");

  writeFileSync(join(root, "site/docs/how to.md"), `Words.\n\n${FILES["site/docs/how to.md"]}`);
  const moved = (await sarif()).runs[0].results;
  expect(moved[0].locations[0].physicalLocation.region.startLine).toBe(5);
  const prints = (each) => each.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);
  expect(prints(moved)).toEqual(prints(results));
  expect(new Set(prints(moved)).size).toBe(2);
});

test.concurrent("docs in which nothing can be checked get no clean bill", async () => {
  const { summary, code } = await audited({ "docs/index.md": "# Acme\n\nWords." });
  expect([code, summary]).toEqual([
    0,
    "Nothing in 1 page could be checked, so this says nothing about them.",
  ]);
});

test.concurrent.each([
  ["either a scenario or --docs", []],
  ["either a scenario or --docs", ["parts-desk", "--docs", "."]],
  ["go with --docs", ["parts-desk", "--openapi", "a.yaml"]],
  ["More than one output format", ["parts-desk", "--json", "--sarif"]],
  ["is not a folder or a URL", ["--docs", "absent"]],
  ["--docs-url is not a URL", ["--docs", "site", "--docs-url", "acme.test"]],
  ["absent.yaml: no such file", ["--docs", "site", "--openapi", "absent.yaml"]],
])("wrong use is refused: %s", async (message, args) => {
  expectRefusal(await pdesk(["audit", ...args], { cwd: folder(FILES) }), message);
});

const specAt = (url, path, field) =>
  JSON.stringify({
    openapi: "3.1.0",
    servers: [{ url }],
    paths: {
      [path]: {
        post: {
          requestBody: { content: { "application/json": { schema: { $ref: "#/components/schemas/A" } } } },
        },
      },
    },
    components: { schemas: { A: { type: "object", properties: { [field]: { type: "string" } } } } },
  });
const post = (version, field) =>
  `\`\`\`sh\ncurl https://api.acme.io/${version}/orders --json '{"${field}": "a"}'\n\`\`\`\n`;

test.concurrent("requests are held against the OpenAPI file that the docs hold, and are counted without one", async () => {
  const page = { "docs/index.md": post("v1", "notes") };
  const held = await audited({
    ...page,
    "docs/api/openapi.json": specAt("https://api.acme.io/v1", "/orders", "note"),
  });
  expect(held.rows).toEqual(["confirmed wrong index.md:2 notes > note"]);
  expect(held.stderr).toContain("Holding requests against docs/api/openapi.json");
  const bare = await audited(page);
  expect(bare.counts("requests")).toEqual({ checked: 0, no_openapi: 1 });
  expect(bare.counts("sent")).toEqual({ checked: 0, no_server: 1 });
});

test.concurrent.each([
  ["docs.json names", "", { groups: [{ openapi: "one.json", pages: ["index"] }, { openapi: "two.json" }] }],
  ["the folder holds", "-openapi", { pages: ["index"] }],
])("each request is held against its own file, where %s several", async (_how, suffix, navigation) => {
  const { rows } = await audited({
    "docs/docs.json": JSON.stringify({ navigation }),
    [`docs/one${suffix}.json`]: specAt("https://api.acme.io/v1", "/orders", "note"),
    [`docs/two${suffix}.json`]: specAt("https://api.acme.io/v2", "/orders", "remark"),
    "docs/index.md": post("v1", "note") + post("v2", "remark") + post("v2", "remarks"),
  });
  expect(rows).toEqual(["confirmed wrong index.md:8 remarks > remark"]);
});

test.concurrent.each(["String", "text"])(
  "a type that is spelled %s is not held against the page",
  async (type) => {
    const spec = specAt("https://api.acme.io/v1", "/orders", "note").replace('"string"', `"${type}"`);
    const { rows, counts } = await audited({
      "docs/index.md": post("v1", "note"),
      "docs/openapi.json": spec,
    });
    expect([rows, counts("requests")]).toEqual([[], { checked: 1 }]);
  },
);
