import type { Candidate, Citation, MarketReport } from "./market/format.ts";
import type { Source, Sources } from "./market/sources.ts";

/** pdesk's ledger, as one report refers to it. */
export interface Cited extends Pick<Sources, "hasUrl"> {
  /** An id of the report's own counts only where the page that it stands for is in pdesk's ledger. */
  byId(id: string): Source | undefined;
  sourceOf(citation: Citation): Source | undefined;
  supporting(candidate: Candidate): Source[];
}

export function citedIn({ ledger }: MarketReport, sources: Sources): Cited {
  const own = new Map(ledger?.map(({ id, url }) => [id, url]));
  const byId = (id: string): Source | undefined => {
    const url = own.get(id);
    return url === undefined ? sources.byId(id) : sources.byUrl(url);
  };
  const sourceOf = ({ id, url }: Citation): Source | undefined => byId(id) ?? sources.byUrl(url ?? "");
  return {
    byId,
    sourceOf,
    hasUrl: sources.hasUrl,
    supporting: ({ evidence }) =>
      evidence.filter(({ stance }) => stance !== "contradicts").flatMap((each) => sourceOf(each) ?? []),
  };
}
