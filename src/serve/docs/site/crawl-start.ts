import { environmentError, usageError } from "../../../system/error.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { linksOfHtml } from "../html-reading.ts";
import { decodePath, isWithin, MOST_REDIRECTS } from "../paths.ts";
import { fetchPolitely } from "./polite-fetch.ts";

/** Follows the first redirects, and takes the docs to be below the URL if its page links there, or else beside it. */
export async function findStart(address: string): Promise<{ url: URL; root: string; home: string }> {
  const typed = new URL(address);
  let url = typed;
  for (let hops = 0; hops < MOST_REDIRECTS; hops++) {
    const answer = await fetchPolitely(url.href);
    if ("problem" in answer) {
      throw environmentError(
        "site_unreachable",
        `Cannot fetch ${url.href}: ${answer.problem}.`,
        "Check the URL.",
      );
    }
    const isPage = answer.status === 200 && /html/i.test(answer.type);
    const links = isPage ? linksOfHtml(decodeText(answer.body)) : undefined;
    const location = links ? links.refresh : answer.location;
    const next = location && URL.parse(location, url.href);
    if (next && next.hostname.replace(/^www\./, "") !== url.hostname.replace(/^www\./, "")) {
      const remedy = "If the docs are there, give that URL. If it is a login, give a built folder.";
      throw usageError(
        "site_moved",
        `${url.href} redirects to another host, ${next.origin}${next.pathname}.`,
        remedy,
      );
    }
    if (next) {
      url = next;
      continue;
    }
    if (!links) {
      const problem = `${url.href} answered ${answer.status}${answer.status === 200 ? ` with ${answer.type}, not HTML` : ""}.`;
      throw usageError("site_not_html", problem, "Give the URL of a public docs page, or a built folder.");
    }
    const home = decodePath(url.pathname);
    const targets = links.anchors
      .flatMap((href) => URL.parse(href, url.href) ?? [])
      .filter(({ host }) => host === url.host);
    const holdsPages = (prefix: string): boolean =>
      isWithin(home, prefix) &&
      targets.some(({ pathname }) => decodePath(pathname).replace(/\/$/, "").startsWith(`${prefix}/`));
    const own = home.replace(/\/$/, "");
    const candidates = [decodePath(typed.pathname).replace(/\/$/, ""), own];
    const parent = own.slice(0, Math.max(0, own.lastIndexOf("/")));
    return {
      url,
      home,
      root: candidates.find(holdsPages) ?? (home.endsWith("/") && !holdsPages(parent) ? own : parent),
    };
  }
  throw usageError(
    "site_not_html",
    `${address} redirects without end.`,
    "Give the URL of a public docs page.",
  );
}
