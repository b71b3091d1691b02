import { decodeText } from "../../system/text/decode.ts";
import { SANDBOX_ORIGIN } from "./hosts.ts";
import { idsOfHtml, linksOfHtml } from "./html-reading.ts";
import { findLinks } from "./markdown-links.ts";
import { decodePath } from "./paths.ts";
import type { DocsAnswer, Surfaces } from "./surfaces.ts";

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
  const queue = [...paths];
  const ids = new Map<string, Set<string>>();
  const anchors = new Map<string, string>();
  const follow = (href: string, base: string): undefined => {
    const url = URL.parse(href, base);
    if (url?.origin !== SANDBOX_ORIGIN || url.pathname.endsWith("/llms-full.txt")) return;
    if (!paths.has(url.pathname)) queue.push(url.pathname);
    paths.add(url.pathname);
    if (checkAnchors && url.hash) anchors.set(url.pathname + url.hash, new URL(base).pathname);
  };

  const readLinks = (path: string, answer: DocsAnswer): void => {
    const here = SANDBOX_ORIGIN + path;
    if (answer.kind === "redirect") follow(localise(answer.to), here);
    if (answer.kind !== "document" || answer.body instanceof Blob || typeof answer.body === "function")
      return;
    const text = localise(typeof answer.body === "string" ? answer.body : decodeText(answer.body));
    if (answer.format !== "html") {
      findLinks(text, (href) => follow(href, here));
    } else if (answer.pages.length > 0) {
      const links = linksOfHtml(text);
      const base = URL.parse(links.base ?? "", here)?.href ?? here;
      for (const href of links.anchors) follow(href, base);
      if (checkAnchors) ids.set(path, idsOfHtml(text));
    }
  };

  // Finding a page costs little, and making it to read its links costs much. So one is read only when no link is left.
  const unread = new Map<string, DocsAnswer>();
  const toRead = unread.entries();
  for (let asked = 0; !isEnough?.(pages); ) {
    const path = queue[asked];
    if (path !== undefined) {
      asked++;
      const answer = surfaces(path, "*/*");
      if (answer.kind === "document") for (const page of answer.pages) pages.add(page);
      unread.set(path, answer);
      continue;
    }
    const { value: next } = toRead.next();
    if (!next) break;
    unread.delete(next[0]);
    readLinks(...next);
  }

  const brokenAnchors = [...anchors].flatMap(([target, from]) => {
    const [path = "", id = ""] = target.split("#");
    return ids.get(path)?.has(decodePath(id)) === false
      ? [`${from} links to ${target}, which has no such heading`]
      : [];
  });
  return { pages, brokenAnchors };
}
