import { usageError } from "../../system/error.ts";

/** What `full` stands for. Published numbers rest on it, so it never grows. */
export const FULL = ["html", "markdown", "llms", "openapi", "mcp"] as const;
export const SURFACES = [...FULL, "pointer", "skills"] as const;
export type Surface = (typeof SURFACES)[number];

/** The surfaces that are on. Each set has one name, however it was typed. */
export interface Mode {
  name: string;
  surfaces: ReadonlySet<Surface>;
}

export function isSurface(word: string): word is Surface {
  return SURFACES.some((surface) => surface === word);
}

/** Reads `html`, `full`, `none` or a list such as `html+mcp` or `full+pointer`; undefined for anything else. */
export function findMode(text: string): Mode | undefined {
  const words = text
    .trim()
    .toLowerCase()
    .split(/\s*[+,]\s*/);
  if (words.length === 1 && words[0] === "none") return { name: "none", surfaces: new Set() };
  const named = words.flatMap((word) => (word === "full" ? FULL : word));
  if (!named.every(isSurface)) return undefined;
  const on = SURFACES.filter((surface) => named.includes(surface));
  const parts = FULL.every((surface) => on.includes(surface)) ? ["full", ...on.slice(FULL.length)] : on;
  return { name: parts.join("+"), surfaces: new Set(on) };
}

export function parseMode(text: string): Mode {
  const mode = findMode(text);
  if (mode) return mode;
  throw usageError(
    "unknown_mode",
    `Unknown docs mode "${text}".`,
    `Use html, full, none, or a list such as html+mcp made of ${SURFACES.join(", ")}.`,
  );
}

const LOG_NAMES: Record<string, string> = { html: "html-only", full: "docs-mcp" };

export function defaultLogName(arm: string): string {
  return `${(Object.hasOwn(LOG_NAMES, arm) && LOG_NAMES[arm]) || arm.replace(/[^\p{L}\d+._-]+/gu, "-")}.log`;
}
