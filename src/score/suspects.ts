import type { Carrier, Coverage, PageRecord } from "../record/formats/coverage.ts";
import type { Surface } from "../record/formats/mode.ts";
import type { Defect } from "../record/formats/trial-evidence.ts";
import type { ApiCall } from "./history.ts";
import type { DocsReading, FailurePoint, PageStanding } from "./reading.ts";

/** A page that should have prevented a failure, as it stood when the failure came. */
export interface Suspect extends PageStanding {
  path: string;
  source: string | null;
  defects: Defect[];
  /** Whether, by this trial alone, it best explains the failure among the pages that carry it. */
  suspect: boolean;
}

/** The pages that say how to avoid an error: by the scenario's own rule for it, or else by its operation. */
export function carriersOfError(
  coverage: Coverage | undefined,
  { operation, status, error }: ApiCall,
): { pages: Carrier[]; misleading: boolean } {
  const rule = coverage?.errors.find(
    (known) =>
      (known.error === error || known.error === String(status)) &&
      (known.operation ?? operation) === operation,
  );
  // Neither a refused key nor a server's own error says anything against the operation's page.
  const byOperation =
    status === 401 || status === 403 || status >= 500
      ? undefined
      : coverage?.operations.find((each) => each.operation === operation);
  return rule ?? { pages: byOperation?.pages ?? [], misleading: false };
}

/** The docs as one trial had them. */
export interface ServedDocs {
  reading: DocsReading;
  offered: readonly Surface[] | null;
  records: ReadonlyMap<string, PageRecord>;
}

/**
 * How each of the pages that should have prevented a failure stood when it came. The suspects are those with a defect;
 * failing that, those whose facts the agent did not have; failing that, those that it read.
 */
export function suspectsAmong(
  carriers: readonly Carrier[],
  point: FailurePoint,
  { reading, offered, records }: ServedDocs,
): Suspect[] {
  const isOn = (surface: Surface): boolean => offered?.includes(surface) ?? true;
  const pages = carriers.map((carrier): Suspect => {
    const { path, source, facts } = carrier;
    const standing = reading.standing(carrier, point);
    const { state, informed } = standing;
    const lacking = facts.filter(({ surfaces }) => surfaces && !surfaces.some(isOn));
    const wasNotFound = !informed && (state === "never_fetched" || state === "fetched_after");
    const defects = lacking.map((fact): Defect => ({ code: "lacks_fact", fact }));
    const start = wasNotFound ? records.get(path)?.unlinkedFrom.find(isOn) : undefined;
    if (start) defects.push({ code: start === "llms" ? "not_in_llms_txt" : "not_linked_from_home" });
    return { path, source, ...standing, defects, suspect: false };
  });
  const tests: ((page: Suspect) => boolean)[] = [
    hasDefect,
    ({ state, informed }) => state !== "read" && !informed,
    ({ state }) => state === "read",
  ];
  const test = tests.find((each) => pages.some(each));
  return pages.map((page) => ({ ...page, suspect: test?.(page) ?? true }));
}

export function hasDefect({ defects }: Suspect): boolean {
  return defects.length > 0;
}
