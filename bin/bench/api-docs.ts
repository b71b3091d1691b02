import { join } from "node:path";
import type { AuditResult } from "../../src/show/audit/result.ts";
import { wordSource } from "./corpus.ts";

const OPERATIONS_A_RESOURCE = 5;
/** One page in this many has each of a wrong field, a wrong path, a broken link and a broken anchor. */
const FAULTY = 100;
const FAULTS = 4;
const API = "https://api.acme.dev/v1";

export interface SiteSize {
  /** Those that are written, in whole hundreds. Each operation also gets a generated page. */
  pages: number;
  operations: number;
}

function resourceName(index: number): string {
  const letters = (number: number): string => "bcdfghklmnprstv".charAt(number % 15);
  return `${letters(index)}a${letters(Math.floor(index / 15))}o${letters(Math.floor(index / 225))}items`;
}

function openApi(resources: number): unknown {
  const names = Array.from({ length: resources }, (_, index) => resourceName(index));
  const text = { type: "string", description: "What the customer sees, in at most 200 characters." };
  const properties = {
    ...{ id: text, title: text, note: text, reference: text, quantity: { type: "integer" } },
    status: { type: "string", enum: ["open", "paid", "void"] },
    address: { $ref: "#/components/schemas/Address" },
  };
  // As in a real API, each resource has fields of its own, and holds others that hold others.
  const schemaOf = (name: string, index: number): unknown => {
    const own = Array.from({ length: 8 }, (_, field) => [
      `${name}_${field}`,
      {
        type: field % 2 ? "integer" : "string",
        description: `Detail ${field} of ${name}, as \`GET\` gives it.`,
      },
    ]);
    const owner = index > 0 && { owner: { $ref: `#/components/schemas/${names[Math.floor(index / 4)]}` } };
    return {
      type: "object",
      required: ["title"],
      properties: { ...properties, ...Object.fromEntries(own), ...owner },
    };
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
        ...Object.fromEntries(names.map((name, index) => [name, schemaOf(name, index)])),
      },
    },
  };
}

const nameOf = (page: number): string => `part-${page % 50}/page-${page}`;

function pageText(page: number, size: SiteSize, words: (count: number) => string): string {
  const resource = resourceName(page % (size.operations / OPERATIONS_A_RESOURCE));
  const isFaulty = page % FAULTY === 0;
  const link = (step: number, rest = ""): string =>
    `[${words(2)}](/${nameOf((page + step) % size.pages)}${rest})`;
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

/** Writes a Mintlify site with its OpenAPI file and some planted faults, and gives the size of its pages in bytes. */
export async function writeApiDocs(folder: string, size: SiteSize): Promise<number> {
  const word = wordSource();
  const words = (count: number): string => Array.from({ length: count }, word).join(" ");
  let bytes = 0;
  for (let page = 0; page < size.pages; page++)
    bytes += await Bun.write(join(folder, `${nameOf(page)}.mdx`), pageText(page, size, words));
  // Only links lead to every tenth page, so the audit has to follow them all.
  const pages = Array.from({ length: size.pages }, (_, page) => (page % 10 === 9 ? [] : nameOf(page))).flat();
  await Bun.write(
    join(folder, "docs.json"),
    JSON.stringify({ navigation: { pages, openapi: "openapi.json" } }),
  );
  await Bun.write(
    join(folder, "openapi.json"),
    JSON.stringify(openApi(size.operations / OPERATIONS_A_RESOURCE)),
  );
  return bytes;
}

export function requirePlantedFaults({ findings }: AuditResult, { pages }: SiteSize, others = 0): void {
  const planted = (pages / FAULTY) * FAULTS + others;
  if (findings.length !== planted)
    throw new Error(`${findings.length} findings, and ${planted} were planted`);
}
