import { decodeText } from "../../system/text/decode.ts";
import { SANDBOX_ORIGIN } from "./hosts.ts";
import { idsOfHtml, linksOfHtml } from "./html-reading.ts";
import { retargetLinks } from "./markdown-links.ts";
import { decodePath } from "./paths.ts";
import type { Surfaces } from "./surfaces.ts";

interface ReachOptions {
  localise(text: string): string;
  checkAnchors: boolean;
  /** Ends the walk early. */
  isEnough?(found: ReadonlySet<string>): boolean;
}

export interface ReachablePages {
  pages: Set<string>;
  brokenAnchors: string[];
}

/** The pages that a client finds by following links from `start`. The full text is not one of the ways. */
export function reachFrom(
  surfaces: Surfaces,
  start: string | readonly string[],
  { localise, checkAnchors, isEnough }: ReachOptions,
): ReachablePages {
  const pages = new Set<string>();
  const paths = new Set([start].flat());
  const ids = new Map<string, Set<string>>();
  const anchors = new Map<string, string>();
  const follow = (href: string, base: string): undefined => {
    const url = URL.parse(href, base);
    if (url?.origin !== SANDBOX_ORIGIN || url.pathname.endsWith("/llms-full.txt")) return;
    paths.add(url.pathname);
    if (checkAnchors && url.hash) anchors.set(url.pathname + url.hash, new URL(base).pathname);
  };

  // Iterating over a Set picks up what is added on the way.
  for (const path of paths) {
    if (isEnough?.(pages)) break;
    const here = SANDBOX_ORIGIN + path;
    const answer = surfaces(path, "*/*");
    if (answer.kind === "redirect") follow(localise(answer.to), here);
    if (answer.kind !== "document" || answer.body instanceof Blob || typeof answer.body === "function")
      continue;
    for (const page of answer.pages) pages.add(page);
    const text = localise(typeof answer.body === "string" ? answer.body : decodeText(answer.body));
    if (answer.format !== "html") {
      retargetLinks(text, (href) => follow(href, here));
    } else if (answer.pages.length > 0) {
      const links = linksOfHtml(text);
      for (const href of links.anchors) follow(href, URL.parse(links.base ?? "", here)?.href ?? here);
      if (checkAnchors) ids.set(path, idsOfHtml(text));
    }
  }

  const brokenAnchors = [...anchors].flatMap(([target, from]) => {
    const [path = "", id = ""] = target.split("#");
    return ids.get(path)?.has(decodePath(id)) === false
      ? [`${from} links to ${target}, which has no such heading`]
      : [];
  });
  return { pages, brokenAnchors };
}
