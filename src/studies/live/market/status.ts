import type { SearchCall } from "../../search/format.ts";
import type { Candidate } from "./format.ts";
import { isNamedIn } from "./identity.ts";
import { originsOf } from "./origins.ts";
import { hasUsableExcerpt, isRecord, type Source, textOf } from "./sources.ts";
import { sentencesOf } from "./words.ts";

const DENIAL =
  /\b(cancel(l?ed|s)|scrap(ped|s)|abandon(ed|s)|shelve[ds]|withdr[ae]wn?|den(ied|ies)|called off|on hold|no plans|will not|won't)\b/i;

export interface Verification {
  call: SearchCall;
  names: string[];
  /** The pages that discovery had already returned. */
  knownIds: string[];
}

export interface Case {
  names: string[];
  claim: string;
  supporting: Source[];
  against: Source[];
  /** Undefined unless the company was among those sent to be verified. */
  verification: Verification | undefined;
}

type Verdict = Pick<Candidate, "status" | "statusReason">;

/** The model says which sources agree and which do not. Whether one is new, and names the company, is the ledger's word. */
export function statusOf({ names, claim, supporting, against, verification }: Case): Verdict {
  const namesIt = (text: string): boolean => names.some((name) => isNamedIn(text, name));
  const isAbout = (source: Source): boolean => hasUsableExcerpt(source) && namesIt(textOf(source));
  const uncertain = (statusReason: string): Verdict => ({ status: "uncertain", statusReason });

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
