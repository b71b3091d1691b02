import type { SearchCall } from "../../search/format.ts";
import { type LiveWarning, warningText } from "../show/messages.ts";
import { companyDomain, isNamedIn, normalName, resembles, whySame } from "./companies.ts";
import type {
  Brief,
  Candidate,
  Citation,
  Invented,
  MarketReport,
  SubmittedCandidate,
  SubmittedReport,
} from "./format.ts";
import {
  type Group,
  groupsOf,
  hasUsableExcerpt,
  isRecord,
  originsOf,
  type Source,
  type Sources,
  textOf,
} from "./sources.ts";
import { evidenceIdsIn, sentencesOf, urlsIn } from "./words.ts";

const REMOVED = "[not in the ledger]";
const MOST_RESULTS = 10;

interface AssembledReport {
  report: MarketReport & { warnings: string[] };
  invented: Invented;
}

/** The report for the seller. Whatever the model cites that the ledger lacks is taken out of it, and listed. */
export function assembleReport(
  submitted: SubmittedReport,
  sources: Sources,
  brief: Brief | undefined,
  verification: Verification | undefined,
): AssembledReport {
  const { answer, entries, ids, urls } = withoutInvented(submitted, sources);
  const hasEvidence = (entry: SubmittedCandidate): boolean => entry.evidence_ids.length > 0;
  const baseless = entries.filter((entry) => !hasEvidence(entry)).map(({ name }) => name);

  const companies = groupsOf(
    withOwnDomains(entries.filter(hasEvidence), sources),
    (a, b) => whySame(a, b) !== undefined,
  );
  const all = companies.map((group) => mergeEntries(group, sources, verification));
  const { candidates, leftOut } = shortlist(all, brief);
  const warnings = [
    ...[...ids, ...urls].map((cited): LiveWarning => ({ code: "not_in_ledger", cited })),
    ...baseless.map((name): LiveWarning => ({ code: "no_evidence", name })),
    ...leftOut,
  ].map(warningText);
  const { reflection } = submitted;
  return {
    report: { format: 1, answer, candidates, candidatesBeforeMerging: entries.length, reflection, warnings },
    invented: { evidenceIds: ids, urls, candidates: baseless },
  };
}

/** The answer and candidates without the links and evidence ids that no source has, and those links and ids. */
function withoutInvented(
  submitted: SubmittedReport,
  sources: Sources,
): { answer: string; entries: SubmittedCandidate[]; ids: string[]; urls: string[] } {
  const [ids, urls] = [new Set<string>(), new Set<string>()];
  const knownIds = (given: string[]): string[] => {
    for (const id of given) if (!sources.byId(id)) ids.add(id);
    return given.filter((id) => !ids.has(id));
  };
  const cleaned = (text: string): string => {
    const [linked, named] = [urlsIn(text), evidenceIdsIn(text)];
    for (const url of linked) if (!sources.hasUrl(url)) urls.add(url);
    const known = new Set([...linked.filter((url) => !urls.has(url)), ...knownIds(named)]);
    // The longest first, since a made-up one may be how a real one begins.
    const cited = [...linked, ...named].toSorted((a, b) => b.length - a.length);
    if (cited.every((each) => known.has(each))) return text;
    const any = new RegExp(cited.map(RegExp.escape).join("|"), "g");
    return text.replace(any, (each) => (known.has(each) ? each : REMOVED));
  };
  const answer = cleaned(submitted.answer);
  const entries = submitted.candidates.map((candidate) => ({
    ...candidate,
    claim: cleaned(candidate.claim),
    commercial_relevance: candidate.commercial_relevance && cleaned(candidate.commercial_relevance),
    evidence_ids: knownIds(candidate.evidence_ids),
    contradicted_by: knownIds(candidate.contradicted_by),
  }));
  return { answer, entries, ids: [...ids], urls: [...urls] };
}

/** As many candidates as the brief asks for, without those that it excludes, and with contradicted ones last. */
function shortlist(
  all: readonly Candidate[],
  brief: Brief | undefined,
): { candidates: Candidate[]; leftOut: LiveWarning[] } {
  const most = brief?.target_results ?? MOST_RESULTS;
  const ranked = all.toSorted(
    (a, b) => Number(a.status === "contradicted") - Number(b.status === "contradicted"),
  );
  const candidates: Candidate[] = [];
  const leftOut: LiveWarning[] = [];
  for (const candidate of ranked) {
    const { name } = candidate;
    const exclusion = brief?.exclusions.find((each) => excludes(each, candidate));
    if (exclusion) leftOut.push({ code: "excluded", name, exclusion });
    else if (candidates.length === most) leftOut.push({ code: "over_target", name, most });
    else candidates.push(candidate);
  }
  return { candidates, leftOut };
}

function excludes(exclusion: string, { name, domain }: Candidate): boolean {
  return isNamedIn(name, exclusion) || (Boolean(domain) && companyDomain(exclusion) === domain);
}

/** A candidate as the model gave it, with its domain checked. */
type Entry = Omit<SubmittedCandidate, "domain"> & { domain: string | null };

function withOwnDomains(submitted: readonly SubmittedCandidate[], sources: Sources): Entry[] {
  const cited = sourcesWith(
    submitted.flatMap(({ evidence_ids }) => evidence_ids),
    sources,
  );
  // A publisher's domain, given by mistake, would make one company of all that it wrote about.
  const isPublishers = (domain: string): boolean =>
    cited.some((source) => !isRecord(source) && source.domain === domain) &&
    !submitted.some((each) => companyDomain(each.domain) === domain && resembles(domain, each.name));
  return submitted.map((candidate) => {
    const domain = companyDomain(candidate.domain);
    return { ...candidate, domain: domain && !isPublishers(domain) ? domain : null };
  });
}

/** One candidate from the entries for one company, with its evidence and status taken from the ledger. */
function mergeEntries(
  group: Group<Entry>,
  sources: Sources,
  verification: Verification | undefined,
): Candidate {
  const [{ name, geography, claim, confidence }, ...rest] = group;
  const names = group.map((entry) => entry.name);
  const against = sourcesWith(
    group.flatMap(({ contradicted_by }) => contradicted_by),
    sources,
  );
  const cited = sourcesWith(
    group.flatMap(({ evidence_ids }) => evidence_ids),
    sources,
  );
  const supporting = cited.filter((source) => !against.includes(source));
  const withDomain = group.find(
    ({ domain }) => domain && supporting.some((each) => showsDomain(each, domain)),
  );
  const namesIt = (source: Source): boolean => names.some((each) => isNamedIn(textOf(source), each));
  const wasSent = verification?.names.some((sent) => names.map(normalName).includes(normalName(sent)));
  const relevance = group.find((each) => each.commercial_relevance)?.commercial_relevance;
  return {
    ...{ name, geography, claim, confidence },
    domain: withDomain?.domain ?? null,
    ...statusOf({ names, claim, supporting, against, verification: wasSent ? verification : undefined }),
    independentSources: originsOf(supporting).filter((origin) => origin.some(namesIt)).length,
    commercialRelevance: relevance ? { text: relevance, inference: true } : null,
    merged: rest.map((entry) => ({
      name: entry.name,
      reason: group.flatMap((other) => (other !== entry && whySame(entry, other)) || [])[0] ?? "",
    })),
    evidence: [
      ...supporting.map((source) => citationOf(source, names, "supports")),
      ...against.map((source) => citationOf(source, names, "contradicts")),
    ],
  };
}

function sourcesWith(ids: readonly string[], sources: Sources): Source[] {
  return [...new Set(ids)].flatMap((id) => sources.byId(id) ?? []);
}

function showsDomain(source: Source, domain: string): boolean {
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

const DENIAL =
  /\b(cancel(l?ed|s)|scrap(ped|s)|abandon(ed|s)|shelve[ds]|withdr[ae]wn?|den(ied|ies)|called off|on hold|no plans|will not|won't)\b/i;

export interface Verification {
  call: SearchCall;
  names: string[];
  /** The pages that discovery had already returned. */
  knownIds: string[];
}

interface StatusInput {
  names: string[];
  claim: string;
  supporting: Source[];
  against: Source[];
  /** Undefined unless the company was among those sent to be verified. */
  verification: Verification | undefined;
}

type CandidateStatus = Pick<Candidate, "status" | "statusReason">;

/**
 * The model says which sources agree and which do not. pdesk checks for itself that a source names the
 * company, and that the verifying search was the first to return it.
 */
function statusOf({ names, claim, supporting, against, verification }: StatusInput): CandidateStatus {
  const namesIt = (text: string): boolean => names.some((name) => isNamedIn(text, name));
  const isAbout = (source: Source): boolean => hasUsableExcerpt(source) && namesIt(textOf(source));
  const uncertain = (statusReason: string): CandidateStatus => ({ status: "uncertain", statusReason });

  const denial = against.find(isAbout);
  if (denial) return { status: "contradicted", statusReason: `${placeOf(denial)} says otherwise` };
  if (against.length > 0) return uncertain("the source that is cited against it does not name the company");
  if (!supporting.some((source) => namesIt(textOf(source))))
    return uncertain("no cited source names the company");
  const doubtful = supporting.find((source) =>
    sentencesOf(textOf(source)).some((sentence) => namesIt(sentence) && DENIAL.test(sentence)),
  );
  if (doubtful && !DENIAL.test(claim))
    return uncertain(`${placeOf(doubtful)} is cited for it, but reads like a denial`);
  if (!verification) return { status: "discovered", statusReason: "it was not sent to be verified" };
  const { call, knownIds } = verification;
  if (call.failure) return uncertain(`verification failed: ${call.failure.reason}`);

  const isNew = ({ id }: Source): boolean => call.evidenceIds.includes(id) && !knownIds.includes(id);
  const origins = originsOf(supporting);
  const agreeing = origins.find((origin) => origin.every(isNew) && origin.some(isAbout))?.[0];
  if (agreeing && origins.length > 1)
    return { status: "verified", statusReason: `a new origin agrees: ${placeOf(agreeing)}` };
  return uncertain(
    supporting.some((source) => isNew(source) && isAbout(source))
      ? "verification found only the same publisher or the same story"
      : "no new origin agrees",
  );
}

function placeOf(source: Source): string {
  return isRecord(source) ? `your record ${source.id}` : source.domain;
}
