import { join } from "node:path";
import type { AuditResult } from "../../src/show/audit/result.ts";
import { wordSource } from "./corpus.ts";
import { type Bench, BINARY, median, repeat } from "./measure.ts";

const PAGES = 5000;
const OPERATIONS_A_RESOURCE = 5;
const RESOURCES = 1000 / OPERATIONS_A_RESOURCE;
/** One page in this many has each of a wrong field, a wrong path, a broken link and a broken anchor. */
const FAULTY = 100;
const FAULTS = 4;
const API = "https://api.acme.dev/v1";

function resourceName(index: number): string {
  const letters = (number: number): string => "bcdfghklmnprstv".charAt(number % 15);
  return `${letters(index)}a${letters(Math.floor(index / 15))}items`;
}

function openApi(): unknown {
  const names = Array.from({ length: RESOURCES }, (_, index) => resourceName(index));
  const text = { type: "string", description: "What the customer sees, in at most 200 characters." };
  const properties = {
    ...{ id: text, title: text, note: text, reference: text, quantity: { type: "integer" } },
    status: { type: "string", enum: ["open", "paid", "void"] },
    address: { $ref: "#/components/schemas/Address" },
  };
  const itemsOf = (name: string): [string, unknown][] => {
    const body = { content: { "application/json": { schema: { $ref: `#/components/schemas/${name}` } } } };
    const operation = (verb: string, more = {}): unknown => ({
      ...{ operationId: `${verb}_${name}`, summary: `${verb} ${name}`, tags: [name], ...more },
      responses: { 200: { description: "Done", ...body } },
    });
    const parameters = ["limit", "cursor", "status"].map((each) => ({
      name: each,
      in: "query",
      schema: text,
    }));
    const one = {
      parameters: [{ name: "id", in: "path", required: true, schema: text }],
      ...{
        get: operation("get"),
        patch: operation("update", { requestBody: body }),
        delete: operation("delete"),
      },
    };
    return [
      [
        `/${name}`,
        { get: operation("list", { parameters }), post: operation("create", { requestBody: body }) },
      ],
      [`/${name}/{id}`, one],
    ];
  };
  return {
    openapi: "3.1.0",
    servers: [{ url: API }],
    security: [{ key: [] }],
    paths: Object.fromEntries(names.flatMap(itemsOf)),
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      schemas: {
        Address: { type: "object", properties: { street: text, city: text } },
        ...Object.fromEntries(
          names.map((name) => [name, { type: "object", required: ["title"], properties }]),
        ),
      },
    },
  };
}

const nameOf = (page: number): string => `part-${page % 50}/page-${page % PAGES}`;

function pageText(page: number, words: (count: number) => string): string {
  const resource = resourceName(page % RESOURCES);
  const isFaulty = page % FAULTY === 0;
  const link = (step: number, rest = ""): string => `[${words(2)}](/${nameOf(page + step)}${rest})`;
  const record = { title: words(3), quantity: page, status: "open", address: { city: words(1) } };
  return `---
title: ${words(3)}
---

${words(60)} ${link(1)} ${link(7, isFaulty ? "#gone" : "#create-one")}

## Create one

Send \`POST /v1/${resource}\`. ${words(70)}

<CodeGroup>
\`\`\`bash curl
curl -X POST ${API}/${resource} \\
  -H "Authorization: Bearer $API_KEY" -H 'Content-Type: application/json' \\
  -d '${JSON.stringify(isFaulty ? { ...record, notes: "a" } : record, null, 2)}'
\`\`\`

\`\`\`js Node
const response = await fetch("${API}/${resource}/${page}", {
  method: "PATCH",
  headers: { Authorization: \`Bearer \${key}\`, "Content-Type": "application/json" },
  body: JSON.stringify({ title: "Paid", status: "paid" }),
});
\`\`\`
</CodeGroup>

\`\`\`json Response
${JSON.stringify({ id: String(page), ...record }, null, 2)}
\`\`\`

## List them

<Note>
  ${words(60)} ${link(50, isFaulty ? "-gone" : "")}
</Note>

\`\`\`python
requests.get("${API}/${isFaulty ? resource.slice(0, -1) : resource}", params={"limit": 10}, headers=headers)
\`\`\`

${words(70)} ${link(3)} and [the reference](/api-reference/${resource}/list-${resource}).
`;
}

export const benchAudit: Bench = async (cwd) => {
  const word = wordSource();
  const words = (count: number): string => Array.from({ length: count }, word).join(" ");
  let bytes = 0;
  for (let page = 0; page < PAGES; page++)
    bytes += await Bun.write(join(cwd, `${nameOf(page)}.mdx`), pageText(page, words));
  // Only links lead to every tenth page, so the audit has to follow them all.
  const pages = Array.from({ length: PAGES }, (_, page) => (page % 10 === 9 ? [] : nameOf(page))).flat();
  await Bun.write(join(cwd, "docs.json"), JSON.stringify({ navigation: { pages, openapi: "openapi.json" } }));
  await Bun.write(join(cwd, "openapi.json"), JSON.stringify(openApi()));

  const runs = await repeat(5, async () => {
    const began = performance.now();
    const run = Bun.spawnSync([BINARY, "audit", "--docs", ".", "--json"], { cwd });
    const seconds = (performance.now() - began) / 1000;
    const { findings, checks }: AuditResult = JSON.parse(run.stdout.toString());
    const planted = (PAGES / FAULTY) * FAULTS;
    if (findings.length !== planted)
      throw new Error(`${findings.length} findings, and ${planted} were planted`);
    return { seconds, checks, usage: run.resourceUsage };
  });
  const seconds = median(runs.map((run) => run.seconds));
  const checked = runs[0]?.checks.flatMap((each) =>
    each.checked > 0 ? `${each.checked} ${each.check}` : [],
  );
  return [
    {
      what: `audit, ${PAGES} pages (${(bytes / 1e6).toFixed(0)} MB) and ${RESOURCES * OPERATIONS_A_RESOURCE} operations`,
      value: `${seconds.toFixed(1)} s`,
      target: "5 s",
      met: seconds < 5,
    },
    {
      what: "its processor time",
      value: `${median(runs.map(({ usage }) => Number(usage.cpuTime.total) / 1e6)).toFixed(1)} s`,
    },
    { what: "checked", value: checked?.join(", ") ?? "" },
  ];
};
