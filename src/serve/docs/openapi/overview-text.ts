// What an OpenAPI file says apart from its operations: of the whole API, of its tags, and in components that nothing uses.
import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import { code } from "../markdown-blocks.ts";
import {
  bodyText,
  exampleBlocks,
  headersOf,
  joined,
  linkList,
  mediaBlocks,
  parameterTable,
  serverList,
  summedUp,
} from "./message-text.ts";
import { refsIn } from "./named-schemas.ts";
import { callbackText } from "./operation-text.ts";
import { describedText, type SchemaContext } from "./schema-text.ts";
import { schemeBlocks } from "./security-text.ts";
import { dereference, pointedAt, stepsOf } from "./spec.ts";

export function introductionText(context: SchemaContext): string {
  const { info, externalDocs, servers } = context.spec;
  const schemes = schemeBlocks(context);
  return joined([
    summedUp(asObject(info), context),
    describedText({ externalDocs }, context),
    serverList(servers, context),
    ...(schemes.length > 0 ? ["## Authentication", ...schemes] : []),
  ]);
}

/** A section for each tag that has text or a list, below that of its parent. Tags that the file declares come first. */
export function tagSections(context: SchemaContext, lists: ReadonlyMap<string, string>): string[] {
  const tags = new Map(
    asArray(context.spec.tags)
      .map(asObject)
      .map((tag) => [String(tag.name), tag]),
  );
  for (const name of lists.keys()) tags.getOrInsert(name, {});
  const children = Map.groupBy(tags.keys(), (name) => asText(tags.get(name)?.parent));
  const done = new Set<string>();
  const section = (name: string, level: number): string => {
    if (done.has(name)) return "";
    done.add(name);
    const tag = tags.get(name) ?? {};
    const title = asText(tag.summary) ?? asText(tag["x-displayName"]) ?? name;
    const below = (children.get(name) ?? []).map((child) => section(child, Math.min(level + 1, 6)));
    const body = joined([describedText(tag, context), lists.get(name), ...below]);
    return body || title !== name ? joined([`${"#".repeat(level)} ${title.replace(/\s+/g, " ")}`, body]) : "";
  };
  // The second round has those whose parent is missing, or is their own child.
  return [...(children.get(undefined) ?? []), ...tags.keys()].map((name) => section(name, 2));
}

/** By kind, the components that no operation leads to. The schemes of security are in the introduction. */
export function unusedComponents(spec: JsonObject): Map<string, JsonObject> {
  const { components, ...rest } = spec;
  const refs = refsIn(rest);
  // Following one adds more, which iterating over a Set picks up.
  for (const ref of refs) refsIn(pointedAt(spec, ref), refs);
  const used = new Set(refs.values().map((ref) => stepsOf(ref).join("/")));
  const kinds = Object.entries(asObject(components)).flatMap(([kind, all]) => {
    const unused = Object.entries(asObject(all)).filter(([name]) => !used.has(`components/${kind}/${name}`));
    return unused.length > 0 && kind in COMPONENT_TEXT ? [[kind, Object.fromEntries(unused)] as const] : [];
  });
  return new Map(kinds);
}

type ComponentText = (all: JsonObject, context: SchemaContext) => string;

const bodies: ComponentText = (all, context) =>
  joined(Object.entries(all).map(([name, body]) => bodyText(name, dereference(context.spec, body), context)));

const COMPONENT_TEXT: Record<string, ComponentText> = {
  schemas: (all, { linkTo }) =>
    Object.keys(all)
      .map((name) => `- ${linkTo(name)}`)
      .join("\n"),
  responses: bodies,
  requestBodies: bodies,
  parameters: (all, context) =>
    parameterTable(
      Object.values(all).map((each) => dereference(context.spec, each)),
      context,
    ),
  headers: (headers, context) => parameterTable(headersOf({ headers }, "header", context), context),
  examples: (examples, context) => joined(exampleBlocks({ examples }, "", context)),
  mediaTypes: (all, context) =>
    joined(
      Object.entries(all).flatMap(([name, media]) => [
        `**${name}**`,
        ...mediaBlocks("", dereference(context.spec, media), context),
      ]),
    ),
  links: linkList,
  callbacks: callbackText,
  pathItems: (all, context) => callbackText({ "that is not in use": all }, context),
};

export function componentBlocks(unused: ReadonlyMap<string, JsonObject>, context: SchemaContext): string[] {
  return [...unused].flatMap(([kind, all]) => [
    `## Other ${code(kind)}`,
    COMPONENT_TEXT[kind]?.(all, context) ?? "",
  ]);
}
