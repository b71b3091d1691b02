import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { oneLine } from "../../system/text/short-text.ts";

export interface HtmlLinks {
  /** What a reader can follow. */
  anchors: string[];
  /** What a browser loads to draw the page. */
  resources: string[];
  /** The target of `<meta http-equiv="refresh">`, which static sites use for redirects. */
  refresh?: string;
  canonical?: string;
  base?: string;
}

export function linksOfHtml(html: string): HtmlLinks {
  const links: HtmlLinks = { anchors: [], resources: [] };
  const each = (
    name: string,
    take: (value: string) => void,
  ): HTMLRewriterTypes.HTMLRewriterElementContentHandlers => ({
    element: (element) => take(decodeHTMLAttribute(element.getAttribute(name) ?? "").trim()),
  });
  const resource = (value: string): number => links.resources.push(value);
  const first = (key: "refresh" | "canonical" | "base", value: string | undefined): void => {
    links[key] ??= value;
  };
  new HTMLRewriter()
    .on(
      "a[href]",
      each("href", (href) => links.anchors.push(href)),
    )
    .on("img[src], script[src], source[src], video[src]", each("src", resource))
    .on(
      'link[href][rel*="stylesheet"], link[href][rel*="icon"], link[href][rel*="preload"]',
      each("href", resource),
    )
    .on(
      'link[rel="canonical"]',
      each("href", (href) => first("canonical", href)),
    )
    .on(
      "base[href]",
      each("href", (href) => first("base", href)),
    )
    .on(
      'meta[http-equiv="refresh" i]',
      each("content", (content) =>
        first("refresh", /^\s*[01]\s*;\s*url\s*=\s*['"]?([^'"]+)/i.exec(content)?.[1]),
      ),
    )
    .transform(html);
  return links;
}

export function idsOfHtml(html: string): Set<string> {
  const ids = new Set<string>();
  new HTMLRewriter()
    .on("[id]", { element: (element) => void ids.add(element.getAttribute("id") ?? "") })
    .on("a[name]", { element: (element) => void ids.add(element.getAttribute("name") ?? "") })
    .transform(html);
  return ids;
}

/** The words that a reader sees. */
export function textOfHtml(html: string): string {
  const visible = new HTMLRewriter()
    .on("script, style, template, head", { element: (element) => void element.remove() })
    .on("p, div, li, br, td, th, pre, h1, h2, h3, h4, h5, h6", {
      element: (element) => void element.before(" "),
    })
    .transform(html);
  let text = "";
  new HTMLRewriter()
    .onDocument({
      text(chunk) {
        text += chunk.text;
      },
    })
    .transform(visible);
  return oneLine(decodeHTML(text));
}
