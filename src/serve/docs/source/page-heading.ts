import { posix } from "node:path";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { oneLine } from "../../../system/text/short-text.ts";
import { asDescription, LONGEST_DESCRIPTION, plainText } from "../description.ts";
import { maskCode } from "../markdown-code.ts";
import type { SiteConfig } from "./site-config.ts";

/** A title and a first paragraph are near the top, so the rest of a page is never scanned for them. */
const OPENING = 3000;
const TOP_HEADING = /^# +(.+)|^(\S.*)\n=+[ \t]*$/m;
const FIRST_PARAGRAPH = /(?:^|\n\n)(?!import |export )(\p{L}[^\n]*(?:\n\p{L}[^\n]*)*)(?!\n=)(?=\n|$)/u;

export interface PageHeading {
  title: string;
  description: string;
  /** What must stand above the body for the page to show its title and front-matter description. */
  lead: string;
}

/** Each `generator` sets the stated title above any heading of the page's own, and Mintlify the description too. */
export function pageHeading(
  name: string,
  data: JsonObject,
  body: string,
  generator?: SiteConfig["generator"],
): PageHeading {
  const stated = oneLine(typeof data.title === "number" ? String(data.title) : (asText(data.title) ?? ""));
  const given = oneLine(asText(data.description) ?? "");
  // Fern has `subtitle` and ReadMe `excerpt`, and both always show it.
  const subtitle = oneLine(
    asText(data.subtitle) ?? asText(data.excerpt) ?? asText(asObject(data.content).excerpt) ?? "",
  );
  const { text, restore } = maskCode(body.slice(0, OPENING));
  const found = /(?:^|\n)# |\n=/.test(text) ? TOP_HEADING.exec(text) : null;
  const paragraph = FIRST_PARAGRAPH.exec(text.trimStart())?.[1];
  const heading = found?.[1] ?? found?.[2];
  // Below the first paragraph, a top-level heading opens a section, and the stated title must still be shown.
  const titled = found !== null && !(stated && paragraph && text.indexOf(paragraph) < found.index);
  const title = stated || plainText(restore(heading ?? "")) || titleFromName(name);
  const differs = generator !== undefined && title !== plainText(restore(heading ?? ""));
  const isLed = !titled || differs || subtitle !== "" || (generator === "mintlify" && given !== "");
  const lead = [`# ${title}`, ...new Set([subtitle, given])].filter(Boolean);
  return {
    title,
    description: asDescription(
      given || subtitle || plainText(restore(paragraph?.slice(0, 3 * LONGEST_DESCRIPTION) ?? "")),
    ),
    lead: isLed ? `${lead.join("\n\n")}\n\n` : "",
  };
}

export function titleFromName(name: string): string {
  const { dir, name: stem } = posix.parse(name);
  const word = /^(_?index|readme)$/i.test(stem) ? posix.basename(dir) || "Home" : stem;
  const spaced = word.replace(/^\d+[-_. ]+(?=\p{L})/u, "").replace(/[-_]+/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}
