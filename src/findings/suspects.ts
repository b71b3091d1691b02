import type { Advice, BlamedPage, PageState } from "../record/formats/blame.ts";
import type { Carrier, Coverage, Fact, PageRecord } from "../record/formats/coverage.ts";
import type { Surface } from "../record/formats/mode.ts";
import type { ApiCall } from "../score/history.ts";
import type { Point, Reading } from "./reading.ts";

export const ADVICE: Record<PageState, [Advice, string]> = {
  never_fetched: ["link", "Link to it from the pages that the agent did read."],
  fetched_after: ["link", "Link to it from where the agent starts, so that it is read first."],
  dead_end: ["add", "Serve it in the form that the agent asked for."],
  cut_short: ["rewrite", "Put what is needed first, and split the page if it is long."],
  read: ["rewrite", "Check it against what the API does, and say it plainly, with an example."],
};

export type Suspect = BlamedPage & { informed: boolean };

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
export interface Served {
  reading: Reading;
  offered: readonly Surface[] | null;
  records: ReadonlyMap<string, PageRecord>;
}

type Defect = Pick<BlamedPage, "defect" | "advice" | "remedy">;

/**
 * How each carrying page stood at a failure. The suspects are those with a defect; failing that, those whose
 * facts the agent did not have; failing that, those that it read.
 */
export function suspectsAmong(
  carriers: readonly Carrier[],
  point: Point,
  { reading, offered, records }: Served,
): Suspect[] {
  const isOn = (surface: Surface): boolean => offered?.includes(surface) ?? true;
  const pages = carriers.map((carrier): Suspect => {
    const { path, source, facts } = carrier;
    const standing = reading.standing(carrier, point);
    const { state, informed } = standing;
    const lacking = facts.filter(({ surfaces }) => surfaces && !surfaces.some(isOn));
    const wasNotFound = !informed && (state === "never_fetched" || state === "fetched_after");
    const [advice, remedy] = ADVICE[state];
    const defects = [
      factDefect(lacking),
      wasNotFound ? linkDefect(records.get(path)?.unlinkedFrom ?? [], isOn) : undefined,
    ].filter((each) => each !== undefined);
    return {
      path,
      source,
      ...standing,
      lacks: lacking.map(({ text }) => text),
      suspect: false,
      ...(defects[0] ?? { advice, remedy }),
      defect: defects.map(({ defect }) => defect).join(" ") || null,
    };
  });
  const tests: ((page: Suspect) => boolean)[] = [
    ({ defect }) => defect !== null,
    ({ state, informed }) => state !== "read" && !informed,
    ({ state }) => state === "read",
  ];
  const test = tests.find((each) => pages.some(each));
  return pages.map((page) => ({ ...page, suspect: test?.(page) ?? true }));
}

function factDefect(lacking: readonly Fact[]): Defect | undefined {
  const fact = lacking.find(({ instead }) => instead !== undefined) ?? lacking[0];
  if (!fact) return undefined;
  const defect = lacking
    .map(({ text, instead }) => `As served, it lacks "${text}"${instead ? `, and says "${instead}"` : ""}.`)
    .join(" ");
  const { text, surfaces, instead } = fact;
  if (instead)
    return {
      defect,
      advice: "rewrite",
      remedy: `Correct "${instead}" to "${text}", or add that if both are right.`,
    };
  const remedy = surfaces?.length
    ? `Add "${text}" to a surface that is on. It is only in ${surfaces.join(", ")}.`
    : `Add "${text}", which it lacks.`;
  return { defect, advice: "add", remedy };
}

function linkDefect(
  unlinkedFrom: PageRecord["unlinkedFrom"],
  isOn: (surface: Surface) => boolean,
): Defect | undefined {
  const [start] = unlinkedFrom.filter(isOn);
  if (start === undefined) return undefined;
  if (start === "llms")
    return { defect: "No link leads to it from llms.txt.", advice: "link", remedy: "List it in llms.txt." };
  return {
    defect: "No HTML link leads to it from the home page.",
    advice: "link",
    remedy: "Put it in the navigation, and link to it from the pages that need it.",
  };
}
