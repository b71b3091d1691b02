import type { DocsText } from "../record/formats/docs-text.ts";
import type { Finding } from "../record/formats/finding.ts";

/** The paths of the pages of which pdesk knew that it served only a part. */
export function partialPages(texts: readonly DocsText[]): Set<string> {
  return new Set(texts.flatMap(({ partial = [] }) => partial));
}

/** What seems missing from a partial page may be in the part that pdesk lost, so only whole pages support that finding. */
export function supported<Found extends Finding>(
  findings: readonly Found[],
  partial: Pick<ReadonlySet<string>, "has">,
): Found[] {
  return findings.flatMap((finding) => {
    if (finding.kind !== "missing" || finding.page === null) return finding;
    const [page, ...alsoOn] = [finding.page, ...finding.alsoOn].filter((path) => !partial.has(path));
    return page === undefined ? [] : { ...finding, page, alsoOn };
  });
}
