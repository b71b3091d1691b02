import type { BuiltApp } from "../../../grade/app/app.ts";
import { lostScript } from "../../../grade/browser/lost-script.ts";
import type { Grader, GradingContext } from "../../../grade/grader.ts";
import { fail, undetermined, type Verdict } from "../../../grade/verdict.ts";
import type { Check } from "../../../record/formats/check.ts";
import { maskKeys } from "../../../system/secrets/mask.ts";
import { startWorldCopy } from "../world-copy.ts";
import { surveyFiles } from "./app-files.ts";
import { type Attempt, judgeAccess, whyCutOff } from "./outcomes/access.ts";
import { type Setting, visitApp } from "./visit.ts";
import { finishJob, openJob } from "./walkthrough.ts";

export type PartsDeskContext = Omit<GradingContext, "openApp"> & { openApp(): Promise<BuiltApp> };

/** The outcomes that fail for what a page shows, and not for what reaches the API. */
const BY_THE_PAGE = [3, 5, 6];

interface Tour {
  attempt: Attempt;
  /** On outcomes 2 to 6, where a job was opened. */
  verdicts?: Verdict[];
}

export default { takes: ["port", "driver"], grade: gradePartsDesk } satisfies Grader;

export async function gradePartsDesk(context: PartsDeskContext): Promise<Check[]> {
  const { scenario, trial, port, driver, onProgress } = context;
  let allowed = (_url: URL): boolean => false;
  // A busy port or a missing display must be met before the app is sealed.
  await using world = await startWorldCopy({
    scenario,
    trial,
    port,
    enclosure: context.enclosure,
    newPrices: true,
    mayDeliverTo: (url) => allowed(url),
    now: Date.now,
  });
  await using browser = await context.launchBrowser({ headed: driver === "human" });
  const app = await context.openApp();
  const files = surveyFiles(
    app.folder,
    world.earlierKeys.map(({ api_key }) => api_key),
  );
  const pictures = new Map<number, string | null>();
  const allowDeliveries: Setting["allowDeliveries"] = (rule) => {
    allowed = rule;
  };
  const setting: Setting = { ...context, app, browser, world, files, pictures, allowDeliveries };

  const bare = await tour(setting, files.keyFiles, context.warn);
  let whole: Tour | undefined;
  if (!bare.verdicts && files.keyFiles.length > 0) {
    onProgress("Starting the app again, with the files that hold its key.");
    for (const key of files.keys) world.adoptKey(key);
    whole = await tour(setting, [], context.warn);
  }

  const last = whole ?? bare;
  const lost = whyLost(last.attempt);
  const cutOff = whyCutOff(last.attempt);
  const unreached = cutOff ? fail(cutOff) : undetermined("No job was opened, so this could not be tried.");
  const verdicts = [judgeAccess(bare.attempt, whole?.attempt), ...(last.verdicts ?? [])];
  return scenario.outcomes.map(({ id, title }) => {
    const { status, observed } = lost ? undetermined(lost) : (verdicts[id - 1] ?? unreached);
    const screenshot = pictures.get(id) ?? (id > 1 ? pictures.get(2) : undefined) ?? pictures.get(1) ?? null;
    return { id, name: title, status, observed: maskKeys(observed), screenshot };
  });
}

async function tour(
  setting: Setting,
  without: readonly string[],
  warn: GradingContext["warn"],
): Promise<Tour> {
  await using visit = await visitApp(setting, without);
  const { attempt, walk } = visit;
  if (!walk) return { attempt };
  const isOpen = await openJob(walk);
  await walk.picture(setting.pictures.has(1) || without.length < setting.files.keyFiles.length ? 2 : 1);
  const verdicts = isOpen ? await finishJob(walk) : undefined;
  if (!visit.isAlive()) warn("The app ended while it was being used.");
  const cause = lostScript(walk.tab);
  if (cause === undefined) return { attempt, verdicts };
  warn(cause);
  const excused = verdicts?.map((verdict, index) =>
    verdict.status === "fail" && BY_THE_PAGE.includes(index + 2)
      ? undetermined(`${verdict.observed} ${cause}`)
      : verdict,
  );
  return { attempt, verdicts: excused };
}

/** An app that was written for a sandbox at another address cannot be blamed for not verdict this one. */
function whyLost({ world, files }: Attempt): string | undefined {
  const knowsWay = files.ports.includes(world.port) || files.holds.has("urlVariable");
  if (world.calls.length > 0 || knowsWay || !files.holds.has("client")) return undefined;
  if (files.holds.has("tunnelledSandbox"))
    return "The app never called the sandbox. It seems to expect it behind a tunnel, which grading does not open.";
  if (files.ports.length === 0) return undefined;
  return `The app never called the sandbox on port ${world.port}, and its files name only ${files.ports.slice(0, 6).join(", ")}. Pass --trial or --port.`;
}
