import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { SdkDoubt, SdkUnchecked } from "../../record/formats/sdk-evidence.ts";
import { progress } from "../../system/log.ts";
import { once } from "../../system/once.ts";
import { requirePosix } from "../../system/process/posix.ts";
import { count } from "../../system/text/plural.ts";
import { codeBlocksOf } from "../code-blocks.ts";
import { linesOf, placeAt } from "../place.ts";
import type { Checked, Checker, MissingName, Reading } from "./checker.ts";
import { type Fragment, type Meaning, meaningsOfFreeNames } from "./free-names.ts";
import { type Installing, installChecker, installSdk, parseSdkName, type Sdk } from "./install.ts";
import { nameMeant } from "./name-meant.ts";
import { type Language, type Sample, samplesIn } from "./samples.ts";

export interface SdkOptions {
  /** Where an SDK that is named by a relative path is. Default: the working folder. */
  folder?: string;
  signal?: AbortSignal;
}

export interface SdkCheck {
  findings: Finding[];
  /** The samples in which some name was looked up in an SDK. One that plainly uses none is counted nowhere. */
  checked: number;
  unchecked: { code: SdkUnchecked; count: number }[];
  /** With the versions that were installed. */
  sdks: string[];
}

/** How far the check of one sample got. */
type Reach = "checked" | "not_ours" | SdkUnchecked;

interface Fault {
  fragment: Fragment;
  missing: MissingName;
  isCertain: boolean;
}

const LONGEST_SAMPLE = 100_000;
/** A sample of several parts counts as the first of these that any part is. */
const FURTHEST: readonly Reach[] = [
  "checked",
  "too_large",
  "checker_failed",
  "no_types",
  "unknown_object",
  "not_ours",
];

/** Finds the names in the docs' samples that the SDKs do not have. No sample is run, and no code of an SDK. */
export async function holdAgainstSdks(
  texts: readonly DocsText[],
  names: readonly string[],
  { folder = ".", signal = new AbortController().signal }: SdkOptions = {},
): Promise<SdkCheck> {
  const named = [...new Set(names)].map((name) => parseSdkName(name, folder));
  if (named.length > 0) requirePosix("Checking an SDK");
  await using cleanUp = new AsyncDisposableStack();
  const sdks: Sdk[] = [];
  for (const name of named) sdks.push(...(await installSdk(name, { cleanUp, signal })));

  const reached = new Map<Sample, Reach>();
  const faults: Fault[][] = [];
  for (const [language, samples] of Map.groupBy(samplesIn(texts), (sample) => sample.language)) {
    const ours = sdks.filter((sdk) => sdk.language === language);
    for (const sample of samples) reached.set(sample, ours.length > 0 ? "not_ours" : "no_sdk");
    if (ours.length === 0) continue;
    await using checker = await startChecker(language, ours, { cleanUp, signal });
    progress(
      `Checking ${count(samples.length, "sample")} against ${ours.map(({ label }) => label).join(", ")}`,
    );
    faults.push(
      await faultsIn(samples, checker, (sample, reach) => {
        const isFurther = FURTHEST.indexOf(reach) < FURTHEST.indexOf(reached.get(sample) ?? "not_ours");
        if (isFurther) reached.set(sample, reach);
      }),
    );
  }

  const apiNames = once(() => namesInJson(texts));
  const tally = Map.groupBy(reached.values(), (reach) => reach);
  return {
    findings: faults.flat().map((fault) => findingOf(fault, apiNames)),
    checked: tally.get("checked")?.length ?? 0,
    unchecked: [...tally].flatMap(([code, all]) =>
      code === "checked" || code === "not_ours" ? [] : { code, count: all.length },
    ),
    sdks: sdks.map(({ label }) => label),
  };
}

async function startChecker(
  language: Language,
  sdks: readonly Sdk[],
  installing: Installing,
): Promise<Checker> {
  const packages = await installChecker(language, installing);
  return language === "python"
    ? (await import("./python/checker.ts")).pythonChecker(packages, sdks, installing.signal)
    : (await import("./typescript/checker.ts")).typescriptChecker(packages, sdks, installing.signal);
}

async function faultsIn(
  samples: readonly Sample[],
  checker: Checker,
  note: (sample: Sample, reach: Reach) => void,
): Promise<Fault[]> {
  const fragments = samples.flatMap((sample) => {
    const outlines = sample.code.length <= LONGEST_SAMPLE ? checker.outline(sample.code) : undefined;
    if (!outlines) note(sample, "too_large");
    return outlines?.map((outline) => ({ sample, outline })) ?? [];
  });
  const meanings = await meaningsOfFreeNames(fragments, checker);
  const work = [...meanings].flatMap(([fragment, free]) => {
    const { sample, outline } = fragment;
    if (free.size > 0 || outline.modules.some((module) => checker.sdkOf(module)))
      return { fragment, ...readingsOf(fragment, free) };
    if (outline.modules.length === 0 && outline.free.values().some((members) => members.length > 0))
      note(sample, "unknown_object");
    return [];
  });
  const readings = work.flatMap(({ all, certain }) => (certain ? [...all, certain] : all));
  const answers = await checker.check(readings);
  const results = new Map(readings.map((reading, index) => [reading, answers[index]]));

  return work.flatMap(({ fragment, all, certain }) => {
    const checked = all.map((reading) => results.get(reading));
    const [first] = checked;
    note(fragment.sample, !first ? "checker_failed" : first.reachedSdk ? "checked" : "no_types");
    const isIn = (result: Checked | undefined, { name, line }: MissingName): boolean =>
      result?.missing.some((each) => each.name === name && each.line === line) ?? false;
    const distinct = new Map(first?.missing.map((each) => [`${each.line} ${each.name}`, each]));
    return [...distinct.values()]
      .filter((missing) => checked.every((result) => isIn(result, missing)))
      .map((missing) => ({ fragment, missing, isCertain: !certain || isIn(results.get(certain), missing) }));
  });
}

/** One reading for each thing that the free names may be, and one without the guesses, to tell what rests on them. */
function readingsOf(
  { outline }: Fragment,
  free: ReadonlyMap<string, Meaning>,
): { all: Reading[]; certain?: Reading } {
  const reading = (meanings: readonly [string, Meaning][], choice: number): Reading => ({
    outline,
    given: new Map(
      meanings.flatMap(([name, { values }]) => {
        const value = values[choice] ?? values[0];
        return value ? [[name, value] as const] : [];
      }),
    ),
  });
  const choices = Math.max(1, ...free.values().map(({ values }) => values.length));
  const sure = [...free].filter(([, { isCertain }]) => isCertain);
  return {
    all: Array.from({ length: choices }, (_, choice) => reading([...free], choice)),
    certain: sure.length < free.size ? reading(sure, 0) : undefined,
  };
}

function findingOf(fault: Fault, apiNames: () => ReadonlySet<string>): Finding {
  const { sample, outline } = fault.fragment;
  const { sdk, kind, name, owner } = fault.missing;
  const line = sample.line + outline.line + fault.missing.line;
  const written = linesOf(sample.text)[line - 1] ?? "";
  // A field of the same name in a neighbouring record is mostly another thing, where a method has moved there.
  const meant = nameMeant({
    ...fault.missing,
    under: written.includes(`${name}(`) ? fault.missing.under : [],
  });
  const receiver = kind === "member" ? receiverOf(name, written) : "";
  const doubt = doubtOf(fault, line, meant === undefined && apiNames().has(name));
  return {
    ...placeAt(sample.text, line, name),
    kind: "wrong",
    status: doubt ? "lead" : "confirmed",
    wrong: written.includes(name) ? receiver + name : null,
    instead: meant === undefined ? null : receiver + meant,
    evidence: [{ by: "sdk", sdk: sdk.label, kind, name, owner, ...(doubt && { doubt }) }],
  };
}

function doubtOf(
  { fragment, missing, isCertain }: Fault,
  line: number,
  isInApi: boolean,
): SdkDoubt | undefined {
  const { brokenAt = Number.POSITIVE_INFINITY } = fragment.outline;
  if (fragment.sample.isShownAsOld(line)) return "shown_as_old";
  if (!isCertain) return "guessed_type";
  if (missing.mayExist) return "types_incomplete";
  if (missing.isData && isInApi) return "known_to_api";
  const isInArguments = missing.kind === "key" || missing.kind === "argument";
  return isInArguments && brokenAt <= missing.line ? "broken_syntax" : undefined;
}

/** `client.` of `client.name`, where a plain name stands before the dot. */
function receiverOf(name: string, line: string): string {
  const dotted = line.matchAll(/(?<![\w$.])(?:[\w$]+\.)+[\w$]+/g).map(([path]) => path.split("."));
  const path = dotted.find((parts) => parts.includes(name, 1));
  return path ? `${path.slice(0, path.indexOf(name, 1)).join(".")}.` : "";
}

/** The keys of the JSON that the docs send to the API and show as its answers. */
function namesInJson(texts: readonly DocsText[]): Set<string> {
  const blocks = texts
    .flatMap(codeBlocksOf)
    .filter(({ language }) => /^(json.?|bash|sh|shell|curl|http)$/.test(language));
  return new Set(blocks.flatMap(({ code }) => code.match(/(?<=")\w+(?=\\?" ?:)/g) ?? []));
}
