import { candidatesOf } from "./candidates.ts";
import type { Findings } from "./findings.ts";
import type { Brief, Candidate, Invented, MarketReport } from "./format.ts";
import { companyDomain, isNamedIn } from "./identity.ts";
import type { Sources } from "./sources.ts";
import type { Verification } from "./status.ts";
import { evidenceIdsIn, urlsIn } from "./words.ts";

const REMOVED = "[not in the ledger]";
const MOST_RESULTS = 10;

export interface Assembled {
  report: MarketReport & { warnings: string[] };
  invented: Invented;
}

/** The report for the seller. Whatever the model cites that the ledger lacks is taken out of it, and listed. */
export function assemble(
  findings: Findings,
  sources: Sources,
  brief: Brief | undefined,
  verification: Verification | undefined,
): Assembled {
  const [ids, urls] = [new Set<string>(), new Set<string>()];
  const isKnown = (id: string): boolean => sources.byId(id) !== undefined || !ids.add(id);
  const cleaned = (text: string): string => {
    const [linked, named] = [urlsIn(text), evidenceIdsIn(text)];
    const strangeUrls = linked.filter((url) => !sources.hasUrl(url) && urls.add(url));
    const strange = new Set([...strangeUrls, ...named.filter((id) => !isKnown(id))]);
    if (strange.size === 0) return text;
    // The longest first, since a made-up one may be how a real one begins.
    const cited = [...linked, ...named].toSorted((a, b) => b.length - a.length);
    const any = new RegExp(cited.map(RegExp.escape).join("|"), "g");
    return text.replace(any, (each) => (strange.has(each) ? REMOVED : each));
  };
  const answer = cleaned(findings.answer);
  const entries = findings.candidates.map((finding) => ({
    ...finding,
    claim: cleaned(finding.claim),
    commercial_relevance: finding.commercial_relevance && cleaned(finding.commercial_relevance),
    evidence_ids: finding.evidence_ids.filter(isKnown),
    contradicted_by: finding.contradicted_by.filter(isKnown),
  }));
  const hasEvidence = (entry: (typeof entries)[number]): boolean => entry.evidence_ids.length > 0;
  const baseless = entries.filter((entry) => !hasEvidence(entry)).map(({ name }) => name);

  const warnings = [
    ...[...ids, ...urls].map((each) => `${each} is not in the ledger, and was taken out.`),
    ...baseless.map((name) => `${name} was left out: none of its evidence is in the ledger.`),
  ];
  const most = brief?.target_results ?? MOST_RESULTS;
  const ranked = candidatesOf(entries.filter(hasEvidence), sources, verification).toSorted(
    (a, b) => Number(a.status === "contradicted") - Number(b.status === "contradicted"),
  );
  const candidates: Candidate[] = [];
  for (const candidate of ranked) {
    const exclusion = brief?.exclusions.find((each) => excludes(each, candidate));
    if (exclusion) warnings.push(`${candidate.name} was left out: the brief excludes "${exclusion}".`);
    else if (candidates.length === most)
      warnings.push(`${candidate.name} was left out: the brief asks for ${most}.`);
    else candidates.push(candidate);
  }
  const { reflection } = findings;
  return {
    report: { format: 1, answer, candidates, candidatesBeforeMerging: entries.length, reflection, warnings },
    invented: { evidenceIds: [...ids], urls: [...urls], candidates: baseless },
  };
}

function excludes(exclusion: string, { name, domain }: Candidate): boolean {
  return isNamedIn(name, exclusion) || (Boolean(domain) && companyDomain(exclusion) === domain);
}
