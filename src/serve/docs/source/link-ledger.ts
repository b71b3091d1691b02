import type { Gap } from "../../../record/formats/trace.ts";
import { pathOfTarget } from "../paths.ts";
import { type LinkOrigin, type LinkWorld, resolveLink } from "./link-resolver.ts";
import { DOCS_ROOT } from "./routes.ts";

const WEB_ADDRESS = /https?:\/\/[^\s<>()[\]"'`|\\]*[\w/]/g;

/** Resolves the links of a source folder, and remembers what became of them. */
export interface LinkLedger {
  /** Where a link leads in the sandbox, or undefined if it points outside the docs. */
  link(target: string, from: LinkOrigin): string | undefined;
  /** Notes the docs' production URLs that stand in prose or code. They stay as written, and agents follow them. */
  noteAddresses(text: string, from: LinkOrigin): void;
  /** Where such a URL's path leads, if it is not where the page is served. */
  detours: Map<string, string>;
  isUnresolved(path: string): boolean;
  tally(): { links: number; gaps: Gap[] };
}

export function linkLedger(world: LinkWorld): LinkLedger {
  const gaps: Gap[] = [];
  const unresolved = new Set<string>();
  const detours = new Map<string, string>();
  let links = 0;
  const keyOf = (path: string): string => path.replace(/\/$|\.mdx?$/i, "");

  return {
    detours,
    link(target, from) {
      const found = resolveLink(world, target, from);
      if (found === "outside") return undefined;
      links++;
      if (!found.resolved) {
        const path = pathOfTarget(found.href);
        const near = world.routes.namesake(path)?.path;
        gaps.push({ kind: "link", source: from.file, target, reason: near && `perhaps ${near}` });
        unresolved.add(keyOf(path));
      }
      return found.href;
    },
    noteAddresses(text, from) {
      if (world.hosts.length === 0) return;
      for (const [address] of text.matchAll(WEB_ADDRESS)) {
        const found = resolveLink(world, address, from);
        if (found === "outside") continue;
        const asked = pathOfTarget(found.rehosted);
        if (!found.resolved) unresolved.add(keyOf(asked));
        else if (asked !== pathOfTarget(found.href) && asked.startsWith(DOCS_ROOT))
          detours.set(asked, found.href);
      }
    },
    isUnresolved: (path) => unresolved.has(keyOf(path)),
    tally: () => ({ links, gaps }),
  };
}
