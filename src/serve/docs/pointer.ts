import type { Surface } from "../../record/formats/mode.ts";
import type { Page } from "./corpus.ts";
import { SANDBOX_ORIGIN } from "./hosts.ts";
import { encodePath, markdownPathOf } from "./paths.ts";

type On = ReadonlySet<Surface>;

/** Whether some page would have a line: it links only to what is served, and never to the page itself. */
export function hasPointer(on: On): boolean {
  return ["html", "markdown", "llms"].filter((surface) => on.has(surface as Surface)).length > 1;
}

/** A page with the line of the `pointer` surface at its top. */
export function withPointer(page: Page, format: "html" | "markdown", root: string, on: On): string {
  const link = (path: string): string => {
    const url = SANDBOX_ORIGIN + encodePath(path);
    return format === "html" ? `<a href="${Bun.escapeHTML(url)}">${Bun.escapeHTML(url)}</a>` : url;
  };
  const sentences = [
    on.has("llms") && `The index of these docs is at ${link("/llms.txt")}`,
    on.has("markdown") &&
      (format === "html"
        ? `This page is in Markdown at ${link(markdownPathOf(page.path, root))}`
        : "Every page is in Markdown at its address with .md added"),
  ];
  const line = `For agents: ${sentences.filter(Boolean).join(" | ")}`;
  return format === "html" ? atTopOfHtml(page.html(), `<p>${line}</p>`) : `> ${line}\n\n${page.markdown()}`;
}

/** Readers that keep only a page's content would drop a line that stood before its `main`. */
function atTopOfHtml(html: string, line: string): string {
  for (const tag of ["main", "body"]) {
    let isPlaced = false;
    const placed = new HTMLRewriter()
      .on(tag, {
        element(element) {
          if (!isPlaced) element.prepend(line, { html: true });
          isPlaced = true;
        },
      })
      .transform(html);
    if (isPlaced) return placed;
  }
  return html.replace(/^(\s*<!doctype[^>]*>)?/i, (doctype) => doctype + line);
}
