import { findMode, type Surface } from "../../../record/formats/mode.ts";
import { andList } from "../../../system/text/name-list.ts";
import { count } from "../../../system/text/plural.ts";
import type { KnownArm } from "./can-do.ts";
import { brief } from "./word-limit.ts";

const SURFACE_WORDS: Record<Surface, string> = {
  html: "the web pages",
  markdown: "Markdown",
  llms: "llms.txt",
  openapi: "OpenAPI",
  mcp: "an MCP server",
  pointer: "a pointer for agents",
  skills: "published skills",
};

/** What an arm is, for a reader who knows no arm by its name. It is empty where nothing was recorded. */
export function armWords(arm: KnownArm, isShort = false): string {
  const changes = changesOf(arm);
  const isPlainControl = arm.inputs && arm.inputs === arm.control && changes.length === 0;
  const docs = docsOf(arm, isShort) ?? (isPlainControl ? "the usual setup" : undefined);
  const more = isShort && changes.length > 1 ? ["with other changes"] : changes;
  return [docs, ...more].filter(Boolean).join(", ");
}

function docsOf({ mode, uptake }: KnownArm, isShort: boolean): string | undefined {
  const declared = findMode(mode ?? "")?.surfaces;
  if (!declared) return undefined;
  // A scenario with no OpenAPI file serves none, whatever the mode says.
  const offered = uptake?.surfaces.flatMap(({ surface, offered }) => (offered > 0 ? surface : []));
  const words = [...declared].flatMap((each) =>
    offered?.length && !offered.includes(each) ? [] : SURFACE_WORDS[each],
  );
  if (words.length === 0) return "no docs";
  if (words.length === 1) return `${words[0]} alone`;
  return isShort ? `docs in ${words.length} forms` : andList(words);
}

function changesOf({ inputs, control }: KnownArm): string[] {
  if (!inputs) return [];
  const { withheld = [], installs = {}, env, agent, gridRow, mode } = inputs;
  const differs = (key: "docs" | "prompt" | "hint" | "agent"): boolean =>
    !Bun.deepEquals(inputs[key], control?.[key]);
  const [installed, variables] = [Object.keys(installs), Object.keys(env)];
  const hasOtherDocs = withheld.length === 0 && ![mode, control?.mode].includes("none") && !control?.withheld;
  return [
    withheld.length > 0 &&
      `without ${withheld.length > 1 ? count(withheld.length, "page") : brief(withheld[0] ?? "")}`,
    hasOtherDocs && differs("docs") && "with changed docs",
    installed.some((name) => name !== "instructions") && "with skills installed",
    installed.includes("instructions") && "with instructions installed",
    (differs("prompt") || differs("hint")) && "with another prompt",
    variables.length > 0 && `with ${variables.length > 1 ? "variables" : brief(variables[0] ?? "")} set`,
    gridRow === undefined && agent && differs("agent") && "with another agent or model",
  ].filter((change) => typeof change === "string");
}
