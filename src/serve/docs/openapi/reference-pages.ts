import type { Gap } from "../../../record/formats/trace.ts";
import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import { once } from "../../../system/once.ts";
import type { Page } from "../corpus.ts";
import { asDescription, plainText } from "../description.ts";
import { code } from "../markdown-blocks.ts";
import { linkText } from "../markdown-links.ts";
import { encodePath } from "../paths.ts";
import { joined } from "./message-text.ts";
import { namedSchemas } from "./named-schemas.ts";
import { operationText } from "./operation-text.ts";
import { componentBlocks, introductionText, tagSections, unusedComponents } from "./overview-text.ts";
import { definitionText, type SchemaContext } from "./schema-text.ts";
import { dereference, findOperation, type Operation, operationsOf } from "./spec.ts";
import { conversionLosses, specLosses } from "./spec-losses.ts";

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
  write(prose: Prose): ReferenceText;
}

export interface ReferenceText {
  markdown: string;
  /** What the parts of the file that it stands for say, and it does not. */
  losses(): Gap[];
}

/** A page before the schemas that it names are set out. */
interface Content {
  blocks(context: SchemaContext): string[];
  /** The parts of the file that it must carry. */
  carries: unknown[];
}

const asWritten: Prose = (text) => text;

const schemaPages = new WeakMap<Reference, Map<string, Page>>();

const operationLists = new WeakMap<Reference, Operation[]>();

function operationsIn(reference: Reference): Operation[] {
  return operationLists.getOrInsertComputed(reference, ({ spec }) => operationsOf(spec));
}

/** Operations are at `directory/tag/summary`, as Mintlify puts them, so that a team's links to them hold. */
export function referencePages(reference: Reference, add: (draft: PageDraft) => Page): Page[] {
  const { spec, directory } = reference;
  const operations = operationsIn(reference);
  const top = {
    title: "API reference",
    description: "Every operation, with its fields and errors.",
    paths: [directory, `${directory}/operations`],
    aliases: [],
  };
  if (reference.single) {
    const section = (operation: Operation, context: SchemaContext): string[] => [
      `## ${operation.webhook ? `Webhook: ${operation.path}` : operation.id}`,
      operation.summary === operation.id ? "" : operation.summary,
      operationText(operation, context),
    ];
    const write = (prose: Prose): ReferenceText =>
      overview(reference, prose, Number.POSITIVE_INFINITY, {
        blocks: (context) => [
          ...tagSections(context, new Map()),
          ...operations.flatMap((each) => section(each, context)),
        ],
        carries: operations.flatMap((each) => partsOf(spec, each)),
      });
    return [add({ ...top, operations: operations.map(({ id }) => id), write })];
  }

  const pages = operations.map((operation) => {
    const folder = [directory, slug(operation.tag ?? "")].filter(Boolean).join("/");
    const page = add({
      title: operation.summary,
      operations: [operation.id],
      description: asDescription(
        `${operation.webhook ? "Webhook" : operation.verb} ${operation.path}. ${plainText(asText(operation.definition.description)?.split("\n\n")[0] ?? "")}`.trim(),
      ),
      paths: [`${folder}/${slug(operation.summary) || slug(operation.verb)}`],
      aliases: [
        `${folder}/${slug(operation.id)}`,
        `${directory}/${slug(operation.id)}`,
        `${directory}/${slug(operation.id.replace(/(?<=[a-z])(?=[A-Z])/g, " "))}`,
      ],
      write: (prose) =>
        withSchemas(reference, prose, SCHEMAS_ON_A_PAGE, {
          blocks: (context) => [`# ${operation.summary}`, operationText(operation, context)],
          carries: partsOf(spec, operation),
        }),
    });
    return { operation, page };
  });
  const { byName, definition } = namedSchemas(spec);
  const hasSchemaPages = byName.size > SCHEMAS_ON_A_PAGE;
  const index = add({
    ...top,
    write: (prose) =>
      overview(reference, prose, hasSchemaPages ? 0 : SCHEMAS_ON_A_PAGE, {
        blocks: (context) => tagSections(context, listsByTag(pages)),
        carries: [],
      }),
  });
  const supplements = (hasSchemaPages ? [...byName.keys()] : []).map((name): [string, Page] => [
    name,
    add({
      title: name,
      description: "",
      supplement: true,
      paths: [`${directory}/schemas/${slug(name)}`],
      aliases: [],
      write: (prose) =>
        withSchemas(reference, prose, 0, {
          blocks: (context) => [`# ${name}`, definitionText(name, context)],
          carries: [definition(name)],
        }),
    }),
  ]);
  schemaPages.set(reference, new Map(supplements));
  return [index, ...pages.map(({ page }) => page)];
}

function partsOf(spec: JsonObject, { definition, item, parameters, servers }: Operation): unknown[] {
  const { summary, description } = item;
  // A parameter whose `$ref` leads nowhere is not among `parameters`.
  const unfollowed = [item.parameters, definition.parameters]
    .flatMap(asArray)
    .filter((each) => dereference(spec, each).name === undefined);
  return [{ summary, description }, { ...definition, parameters, servers }, unfollowed];
}

/** The first page: `content`, between what the file says of the whole API and the components that nothing uses. */
function overview(reference: Reference, prose: Prose, most: number, content: Content): ReferenceText {
  const { spec } = reference;
  const unused = unusedComponents(spec);
  const { summary, description } = asObject(spec.info);
  const { securitySchemes } = asObject(spec.components);
  // A tag's name gives way to its title, and a path with no operation is on no page.
  const tags = asArray(spec.tags).map((tag) => ({ ...asObject(tag), name: undefined }));
  const served = new Set(operationsIn(reference).map(({ path }) => path));
  const idle = Object.entries(asObject(spec.paths)).flatMap(([path, item]) =>
    served.has(path) || path.startsWith("x-") ? [] : [item],
  );
  const { markdown, losses } = withSchemas(reference, prose, most, {
    blocks: (context) => [
      "# API reference",
      introductionText(context),
      ...content.blocks(context),
      ...componentBlocks(unused, context),
    ],
    carries: [
      [{ summary, description, securitySchemes }, spec.externalDocs, spec.servers, tags, idle],
      [...unused.values()].map(Object.values),
      content.carries,
    ],
  });
  return { markdown, losses: () => [...losses(), ...conversionLosses(reference)] };
}

/** The text that Mintlify puts on a page whose front matter says `openapi: GET /orders`, perhaps after a file name. */
export function operationPageBody(
  references: readonly Reference[],
  named: string,
): ReferenceText | undefined {
  const name = named.trim().split(/\s+/).slice(-2).join(" ");
  for (const reference of references) {
    const operation = findOperation(operationsIn(reference), name);
    if (!operation) continue;
    // The page has a title of its own.
    const untitled = { ...operation, definition: { ...operation.definition, summary: undefined } };
    return withSchemas(reference, asWritten, SCHEMAS_ON_A_PAGE, {
      blocks: (context) => [operationText(operation, context)],
      carries: partsOf(reference.spec, untitled),
    });
  }
  return undefined;
}

/** Sets out each schema that the blocks name once, after them, nearest first. */
function withSchemas(
  reference: Reference,
  prose: Prose,
  most: number,
  { blocks, carries }: Content,
): ReferenceText {
  const { byName, definition } = namedSchemas(reference.spec);
  const onPage = new Set<string>();
  const context: SchemaContext = {
    spec: reference.spec,
    prose,
    linkTo(name) {
      if (!byName.has(name)) return code(name);
      if (onPage.size < most) onPage.add(name);
      const elsewhere = onPage.has(name) ? undefined : schemaPages.get(reference)?.get(name);
      return `[${linkText(name)}](${elsewhere ? encodePath(elsewhere.path) : `#schema-${anchor(name)}`})`;
    },
  };
  const own = joined(blocks(context));
  const sections: string[] = [];
  // Setting one out can add more, which iterating over a Set picks up.
  for (const name of onPage) sections.push(`### Schema ${name}`, definitionText(name, context));
  const markdown = `${joined([own, sections.length > 0 ? "## Schemas" : "", ...sections])}\n`;
  const { length } = own;
  const ofSchema = (name: string): Gap[] =>
    schemaPages.get(reference)?.get(name)?.losses?.() ??
    specLosses(reference, [definition(name)], markdown.slice(length));
  const losses = (): Gap[] => [
    ...specLosses(reference, carries, markdown.slice(0, length)),
    ...[...onPage].flatMap(ofSchema),
  ];
  return { markdown, losses: once(losses) };
}

/** An operation with several tags is listed under each. */
function listsByTag(pages: readonly { operation: Operation; page: Page }[]): Map<string, string> {
  const lists = new Map<string, string[]>();
  for (const { operation, page } of pages) {
    const { verb, path, webhook, definition } = operation;
    const tags = asArray(definition.tags).flatMap((tag) => asText(tag) ?? []);
    const line = `- [${linkText(page.title)}](${encodePath(page.path)}): ${code(webhook ? path : `${verb} ${path}`)}`;
    for (const tag of new Set(tags.length > 0 ? tags : [webhook ? "Webhooks" : "Operations"]))
      lists.getOrInsert(tag, []).push(line);
  }
  return new Map(lists.entries().map(([tag, lines]) => [tag, lines.join("\n")]));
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
