import type { Cited } from "./evidence.ts";
import type { Gates } from "./format.ts";
import type { Invented, MarketReport } from "./market/format.ts";
import { relevanceOf } from "./market/format.ts";
import { whySame } from "./market/identity.ts";
import { evidenceIdsIn, urlsIn } from "./market/words.ts";

/** What the market search took out of a model's findings counts too: the model did cite it. */
export function gatesOf(report: MarketReport, cited: Cited, invented: Invented | null): Gates {
  const { answer, candidates, ledger } = report;
  const citations = candidates.flatMap(({ evidence }) => evidence);
  const prose = [
    answer,
    ...candidates.flatMap((each) => [each.claim, each.statusReason ?? "", relevanceOf(each).text]),
  ].join("\n");
  const ids = [...citations.map(({ id }) => id), ...evidenceIdsIn(prose)];
  const urls = [
    ...citations.flatMap(({ url }) => url || []),
    ...(ledger ?? []).filter(({ id }) => ids.includes(id)).map(({ url }) => url),
    ...urlsIn(prose),
  ];
  const once = (found: string[], takenOut: string[] = []): string[] => [...new Set([...found, ...takenOut])];
  return {
    duplicates: candidates.flatMap((later, index) => {
      const earlier = candidates.slice(0, index).find((each) => whySame(each, later));
      return earlier ? `${later.name} repeats ${earlier.name}: ${whySame(earlier, later)}` : [];
    }),
    noEvidence: once(
      candidates.filter(({ evidence }) => !evidence.some(cited.sourceOf)).map(({ name }) => name),
      invented?.candidates,
    ),
    urlsNotInLedger: once(
      urls.filter((url) => !cited.hasUrl(url)),
      invented?.urls,
    ),
    idsNotInLedger: once(
      ids.filter((id) => !cited.byId(id)),
      invented?.evidenceIds,
    ),
  };
}
