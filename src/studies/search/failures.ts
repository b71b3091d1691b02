import type { SearchFailure } from "./format.ts";

type Kind = SearchFailure["kind"];

const WORDS: Record<Kind, [reason: string, remedy: string]> = {
  auth: ["the search provider refused the key", "Check PARALLEL_API_KEY."],
  credit: ["the search account has no credit left", "Add credit to the account."],
  rejected: ["the search provider refused the request", "Check PARALLEL_BASE_URL, or update pdesk."],
  rate_limit: ["the search provider's rate limit was reached", "Wait, or raise the account's limit."],
  unavailable: ["the search provider had a fault of its own", "Try later."],
  unreachable: ["the search provider could not be reached", "Check the network and PARALLEL_BASE_URL."],
  timeout: ["the search provider did not answer in time", "Try later."],
  malformed: ["the search provider's answer could not be read", "Check PARALLEL_BASE_URL, or update pdesk."],
  interrupted: ["the call was cut off before its answer came", "Run the command again."],
};

const BY_STATUS: Record<number, Kind> = {
  401: "auth",
  402: "credit",
  403: "auth",
  408: "timeout",
  429: "rate_limit",
};

export function failure(kind: Kind): SearchFailure {
  return { kind, reason: WORDS[kind][0] };
}

/** The provider's own message is left out, as it may quote the key, the endpoint or the request. */
export function failureOfStatus(status: number): SearchFailure {
  const kind = BY_STATUS[status] ?? (status >= 500 ? "unavailable" : "rejected");
  return { kind, reason: `${WORDS[kind][0]} (HTTP ${status})` };
}

/** For the terminal only: a remedy names the provider's variables. */
export function remedyFor({ kind }: SearchFailure): string {
  return WORDS[kind][1];
}

/** What pdesk itself adds to a call's warnings in the ledger. */
type SearchWarning = { code: "withheld_warning" } | { code: "uncitable_results"; results: number };

export function warningText(warning: SearchWarning): string {
  return warning.code === "withheld_warning"
    ? "The provider warned about the request."
    : `Results left out for an address that cannot be cited: ${warning.results}.`;
}
