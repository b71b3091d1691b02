import type { DescribedApi, DocsText } from "../record/formats/docs-text.ts";
import type { Finding } from "../record/formats/finding.ts";
import type { Observed } from "../score/blamed.ts";
import type { Evidence } from "../score/evidence.ts";
import { crashFindings } from "./crashes.ts";
import { pagesRead } from "./pages-read.ts";
import { partialPages } from "./partial-pages.ts";
import { remarkFindings } from "./remarks.ts";
import { holdAgainstSpec } from "./spec/hold.ts";
import { trafficFindings } from "./traffic.ts";

/** What a trial's own copy of its docs shows, before any review. */
export interface Examined {
  observed: Observed[];
  /** The texts that the agent was sent. */
  read: DocsText[];
  /** The pages of which pdesk knew that it served only a part. */
  partial?: ReadonlySet<string>;
}

/** The trials of a run mostly read the same pages, and equal ones are read as one object. */
const heldAgainst = new WeakMap<DescribedApi["spec"], WeakMap<DocsText, Finding[]>>();

export function examine(evidence: Evidence): Examined {
  const { docs: { texts = [], api } = {}, history, strays = [] } = evidence;
  const calls = [...(history ?? []).filter((event) => event.kind === "api"), ...strays].sort(
    (a, b) => a.index - b.index,
  );
  const read = pagesRead(texts, history ?? [], evidence.installed);
  const objectionsTo = (text: DocsText): Finding[] => (api ? disagreementsIn(text, api) : []);
  const met = [
    ...remarkFindings(evidence, read),
    ...trafficFindings(calls, read, api, objectionsTo),
    ...crashFindings(evidence, read),
  ];
  // A guess from the spec alone is for `audit` to show. Here it only backs what the agent met.
  const places = new Set(met.map(({ id }) => id));
  const disagreements = read.all
    .flatMap(objectionsTo)
    .filter(({ id, status }) => status === "confirmed" || places.has(id));
  return { observed: [...met, ...disagreements], read: read.all, partial: partialPages(texts) };
}

function disagreementsIn(text: DocsText, api: DescribedApi): Finding[] {
  return heldAgainst
    .getOrInsertComputed(api.spec, () => new WeakMap())
    .getOrInsertComputed(text, () => (text.generated ? [] : holdAgainstSpec([text], api).findings));
}
