import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { Page } from "../corpus.ts";
import { asDescription, plain } from "../description.ts";
import { code } from "../markdown-blocks.ts";
import { linkText } from "../markdown-links.ts";
import { encodePath } from "../paths.ts";
import { operationText } from "./operation-text.ts";
import { type SchemaContext, schemaText } from "./schema-text.ts";
import { findOperation, type Operation, operationsOf } from "./spec.ts";

/** In a large API most schemas are reachable from any operation. Past this many, a page links to theirs. */
const SCHEMAS_ON_A_PAGE = 20;

/** An OpenAPI file that pages are generated from. */
export interface Reference {
  /** For messages. */
  name: string;
  spec: JsonObject;
  /** Where the pages go, below the docs' root. */
  directory: string;
  /** One page for the whole API, not one for each operation. */
  single: boolean;
}

type Prose = SchemaContext["prose"];

export interface PageDraft extends Pick<Page, "title" | "description" | "supplement" | "operations"> {
  /** Below the docs' root, best first. */
  paths: string[];
  /** Where other generators would put it. */
  aliases: string[];
  markdown(prose: Prose): string;
}

const schemaPages = new WeakMap<Reference, Map<string, Page>>();

const operationLists = new WeakMap<Reference, Operation[]>();

function operationsIn(reference: Reference): Operation[] {
  const operations = operationLists.get(reference) ?? operationsOf(reference.spec);
  operationLists.set(reference, operations);
  return operations;
}

/** Operations are at `directory/tag/summary`, as Mintlify puts them, so that a team's links to them hold. */
export function referencePages(reference: Reference, add: (draft: PageDraft) => Page): Page[] {
  const { spec, directory } = reference;
  const operations = operationsIn(reference);
  const introduction = (prose: Prose): string => prose(asText(asObject(spec.info).description) ?? "");
  const top = {
    title: "API reference",
    description: "Every operation, with its fields and errors.",
    paths: [directory, `${directory}/operations`],
    aliases: [],
  };
  if (reference.single) {
    const sections = (context: SchemaContext): string[] =>
      operations.map(
        (operation) =>
          `## ${operation.webhook ? `Webhook: ${operation.path}` : operation.id}\n\n${operationText(operation, context)}`,
      );
    const markdown = (prose: Prose): string =>
      withSchemas(reference, prose, Number.POSITIVE_INFINITY, (context) => [
        `# ${top.title}`,
        introduction(prose),
        ...sections(context),
      ]);
    return [add({ ...top, operations: operations.map(({ id }) => id), markdown })];
  }

  const pages = operations.map((operation) => {
    const folder = [directory, slug(operation.tag ?? "")].filter(Boolean).join("/");
    const page = add({
      title: operation.summary,
      operations: [operation.id],
      description: asDescription(
        `${operation.webhook ? "Webhook" : operation.verb} ${operation.path}. ${plain(asText(operation.definition.description)?.split("\n\n")[0] ?? "")}`.trim(),
      ),
      paths: [`${folder}/${slug(operation.summary) || slug(operation.verb)}`],
      aliases: [
        `${folder}/${slug(operation.id)}`,
        `${directory}/${slug(operation.id)}`,
        `${directory}/${slug(operation.id.replace(/(?<=[a-z])(?=[A-Z])/g, " "))}`,
      ],
      markdown: (prose) =>
        withSchemas(reference, prose, SCHEMAS_ON_A_PAGE, (context) => [
          `# ${operation.summary}`,
          operationText(operation, context),
        ]),
    });
    return { operation, page };
  });
  const index = add({
    ...top,
    markdown: (prose) => indexText([`# ${top.title}`, introduction(prose)], pages),
  });
  const names = Object.keys(schemasOf(spec));
  const supplements = (names.length > SCHEMAS_ON_A_PAGE ? names : []).map((name): [string, Page] => {
    const markdown = (prose: Prose): string =>
      withSchemas(reference, prose, 0, (context) => [
        `# ${name}`,
        schemaText(schemasOf(spec)[name], context),
      ]);
    return [
      name,
      add({
        title: name,
        description: "",
        supplement: true,
        paths: [`${directory}/schemas/${slug(name)}`],
        aliases: [],
        markdown,
      }),
    ];
  });
  schemaPages.set(reference, new Map(supplements));
  return [index, ...pages.map(({ page }) => page)];
}

/** The text that Mintlify puts on a page whose front matter says `openapi: GET /orders`, perhaps after a file name. */
export function operationPageBody(references: readonly Reference[], named: string): string | undefined {
  const name = named.trim().split(/\s+/).slice(-2).join(" ");
  for (const reference of references) {
    const operation = findOperation(operationsIn(reference), name);
    if (operation)
      return withSchemas(
        reference,
        (text) => text,
        SCHEMAS_ON_A_PAGE,
        (context) => [operationText(operation, context)],
      ).trimEnd();
  }
  return undefined;
}

/** Sets out each schema that the blocks name once, after them, nearest first. */
function withSchemas(
  reference: Reference,
  prose: Prose,
  most: number,
  blocks: (context: SchemaContext) => string[],
): string {
  const schemas = schemasOf(reference.spec);
  const onPage = new Set<string>();
  const context: SchemaContext = {
    spec: reference.spec,
    prose,
    linkTo(name) {
      if (!Object.hasOwn(schemas, name)) return code(name);
      if (onPage.size < most) onPage.add(name);
      const elsewhere = onPage.has(name) ? undefined : schemaPages.get(reference)?.get(name);
      return `[${linkText(name)}](${elsewhere ? encodePath(elsewhere.path) : `#schema-${anchor(name)}`})`;
    },
  };
  const text = blocks(context);
  const sections: string[] = [];
  // Setting one out can add more, which iterating over a Set picks up.
  for (const name of onPage) sections.push(`### Schema ${name}`, schemaText(schemas[name], context));
  return `${[...text, sections.length > 0 ? "## Schemas" : "", ...sections].filter(Boolean).join("\n\n")}\n`;
}

function indexText(opening: string[], pages: readonly { operation: Operation; page: Page }[]): string {
  const groups = Map.groupBy(
    pages,
    ({ operation }) => operation.tag ?? (operation.webhook ? "Webhooks" : "Operations"),
  );
  const sections = [...groups].flatMap(([tag, entries]) => [
    `## ${tag}`,
    entries
      .map(
        ({ operation: { verb, path, webhook }, page }) =>
          `- [${linkText(page.title)}](${encodePath(page.path)}): ${code(webhook ? path : `${verb} ${path}`)}`,
      )
      .join("\n"),
  ]);
  return `${[...opening, ...sections].filter(Boolean).join("\n\n")}\n`;
}

function schemasOf(spec: JsonObject): JsonObject {
  return asObject(asObject(spec.components).schemas);
}

function slug(text: string): string {
  return text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_\s/-]/gu, "")
    .trim()
    .replace(/[\s/-]+/g, "-")
    .replace(/^-|-$/g, "");
}

/** As the Markdown renderer makes a heading's id. */
function anchor(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z\d\s_-]/g, "")
    .replace(/[\s_-]+/g, "-")
    .replace(/^-|-$/g, "");
}
