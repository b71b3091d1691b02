import type { Finding } from "./findings.ts";
import type { Candidate, Citation } from "./format.ts";
import { groupsOf } from "./groups.ts";
import { companyDomain, isNamedIn, normalName, resembles, whySame } from "./identity.ts";
import { originsOf } from "./origins.ts";
import { isRecord, type Source, type Sources, textOf } from "./sources.ts";
import { statusOf, type Verification } from "./status.ts";

/** Merges the model's findings, and gives each company its evidence and status from the ledger. */
export function candidatesOf(
  findings: readonly Finding[],
  sources: Sources,
  verification: Verification | undefined,
): Candidate[] {
  const resolve = (ids: string[]): Source[] => [...new Set(ids)].flatMap((id) => sources.byId(id) ?? []);
  const cited = resolve(findings.flatMap(({ evidence_ids }) => evidence_ids));
  // A publisher's domain, given by mistake, would make one company of all that it wrote about.
  const isPublishers = (domain: string): boolean =>
    cited.some((source) => !isRecord(source) && source.domain === domain) &&
    !findings.some((each) => companyDomain(each.domain) === domain && resembles(domain, each.name));
  const entries = findings.map((finding) => {
    const domain = companyDomain(finding.domain);
    return { ...finding, domain: domain && !isPublishers(domain) ? domain : null };
  });

  return groupsOf(entries, (a, b) => whySame(a, b) !== undefined).flatMap((group): Candidate[] => {
    const [first, ...rest] = group;
    if (!first) return [];
    const names = group.map(({ name }) => name);
    const against = resolve(group.flatMap(({ contradicted_by }) => contradicted_by));
    const supporting = resolve(group.flatMap(({ evidence_ids }) => evidence_ids)).filter(
      (source) => !against.includes(source),
    );
    const wasSent = verification?.names.some((sent) => names.map(normalName).includes(normalName(sent)));
    const relevance = group.find((each) => each.commercial_relevance)?.commercial_relevance;
    const { name, geography, claim, confidence } = first;
    return [
      {
        ...{ name, geography, claim, confidence },
        domain:
          group.find(({ domain }) => domain && supporting.some((each) => shows(each, domain)))?.domain ??
          null,
        ...statusOf({ names, claim, supporting, against, verification: wasSent ? verification : undefined }),
        independentSources: originsOf(supporting).filter((origin) =>
          origin.some((source) => names.some((each) => isNamedIn(textOf(source), each))),
        ).length,
        commercialRelevance: relevance ? { text: relevance, inference: true } : null,
        merged: rest.map((entry) => ({
          name: entry.name,
          reason: group.flatMap((other) => (other !== entry && whySame(entry, other)) || [])[0] ?? "",
        })),
        evidence: [
          ...supporting.map((source) => citationOf(source, names, "supports")),
          ...against.map((source) => citationOf(source, names, "contradicts")),
        ],
      },
    ];
  });
}

function shows(source: Source, domain: string): boolean {
  const own = isRecord(source) ? source.company.domain : source.domain;
  return own === domain || textOf(source).toLowerCase().includes(domain);
}

function citationOf(
  { id, url, date, excerpts }: Source,
  names: string[],
  stance: Citation["stance"],
): Citation {
  const excerpt = excerpts.find((text) => names.some((name) => isNamedIn(text, name))) ?? excerpts[0] ?? null;
  return { id, url, date, excerpt, stance };
}
