import type { CheckResult } from "../record/formats/check.ts";
import type { Carrier, Coverage } from "../record/formats/coverage.ts";
import type { Review } from "../record/formats/review.ts";
import type { LogFigures } from "../record/formats/score.ts";
import type { Transcript } from "../record/formats/transcript.ts";
import type { Manifest } from "../record/manifest.ts";
import type { StoredFiles, TrialReader } from "../record/trial-reader.ts";
import { asArray, asObject, asText } from "../system/json.ts";
import { type ApiCall, type HistoryEvent, historyOf, pageKey, straysOf } from "./history.ts";
import { type InstalledPage, installedUseOf, watchInstalled } from "./installed-use.ts";
import type { AgentStep } from "./iterations/step.ts";
import { figuresOf, splitByArm } from "./log-tally.ts";
import { about, logWarnings, type TrialWarning } from "./warnings.ts";

/** All that was recorded of one trial, read once. Scoring it touches no file. */
export interface Evidence {
  /** For messages. */
  name: string;
  trial: string;
  /** Where its files are. */
  folder?: string;
  /** Its agent saw what could have given the answer away. */
  contaminated?: boolean;
  log: LogFigures;
  /** Null without a log, or with one too long to follow. */
  history: HistoryEvent[] | null;
  /** Calls that missed the API. */
  strays?: ApiCall[];
  transcript?: Transcript<AgentStep>;
  coverage?: Coverage;
  /** The pages that its arm does not serve. */
  withheld?: readonly string[];
  /** Of the docs that it was served. */
  docsDigest?: string | null;
  /** The files that its arm installed. */
  installed?: InstalledPage[];
  check?: CheckResult;
  isUnchanged?: StoredFiles["isUnchanged"];
  review?: Review;
  docs?: StoredFiles["docs"];
  debrief?: StoredFiles["debrief"];
  printed?: StoredFiles["printed"];
  warnings: TrialWarning[];
}

const NO_LOG: LogFigures = {
  arm: null,
  mode: null,
  docs: null,
  incomplete: false,
  access: null,
  api: null,
  environmentFaults: null,
  unresolvedLinks: [],
  runtime: null,
};

/**
 * The evidence of each arm that a trial's log holds. Its other files are used only where there is one arm.
 * It may keep `heldText` characters of the transcript, and so put off searches that scoring may never ask for.
 */
export async function gatherEvidence(reader: TrialReader, heldText = 0): Promise<Evidence[]> {
  const { name, trial, folder } = reader;
  if (!reader.log)
    return [await withFiles({ name, trial, log: NO_LOG, history: null, warnings: [] }, reader, heldText)];

  const { tallies, add } = splitByArm(name);
  const gaps = await reader.log(add);
  const hasFiles = folder !== undefined || reader.transcriptsNamed;
  const several = tallies.length > 1;
  const ofWholeLog = about(name, [...gaps, several && hasFiles && { code: "files_unused" }]);
  const arms = tallies.map((tally, index): Evidence => {
    const subject = several ? `${name} (${tally.arm})` : name;
    return {
      name: subject,
      trial,
      folder,
      log: figuresOf(tally, gaps.length > 0),
      history: tally.events && historyOf(tally.events),
      strays: straysOf(tally.events ?? []),
      warnings: [...(index === 0 ? ofWholeLog : []), ...about(subject, logWarnings(tally, hasFiles))],
    };
  });
  const [first] = arms;
  return first && !several && hasFiles ? [await withFiles(first, reader, heldText)] : arms;
}

async function withFiles(evidence: Evidence, reader: TrialReader, heldText: number): Promise<Evidence> {
  const { manifest, coverage = coverageFromManifest(manifest), ...files } = await reader.files();
  // A bare log needs neither the shell parser nor the HTML decoder that these bring.
  const { stepMaker } = await import("./iterations/step.ts");
  const { vocabularyOf } = await import("./iterations/vocabulary.ts");
  const stepOf = stepMaker(vocabularyOf(evidence.history ?? [], coverage), heldText);
  const watch = watchInstalled(files.docs?.texts ?? []);
  const transcript = await reader.transcript((call) => {
    watch.note(call);
    return stepOf(call);
  });
  const installed = await watch.pages(transcript, reader);
  if (evidence.log.docs && installed.length > 0)
    evidence.log.docs.surfaces.installed = installedUseOf(installed);
  const ofTranscript = about(
    evidence.name,
    transcript?.warnings.map((text) => ({ code: "transcript", text })) ?? [],
  );
  const warnings = [...evidence.warnings, ...ofTranscript];
  const { withheld, docsDigest } = manifest ?? {};
  return { ...evidence, ...files, coverage, withheld, docsDigest, installed, transcript, warnings };
}

/** For a trial with no coverage file. The manifest names pages and facts, but not whether the docs held them. */
function coverageFromManifest(manifest: Manifest | undefined): Coverage | undefined {
  if (!manifest) return undefined;
  const pageNamed = (name: string): Manifest["pages"][number] | undefined =>
    manifest.pages.find(({ source }) => source === name) ??
    manifest.pages
      .filter(({ path }) => pageKey(path).endsWith(pageKey(name)))
      .sort((a, b) => a.path.length - b.path.length)[0];

  const outcomes = manifest.outcomes.map(({ id, title, hard, operations, pages, facts }) => {
    const factsOn = (name: string): Carrier["facts"] =>
      asArray(facts).flatMap((fact) => {
        const { text = fact, page = pages.length === 1 ? name : undefined } = asObject(fact);
        return page === name ? [{ text: String(text), surfaces: null }] : [];
      });
    return {
      id,
      title,
      hard: hard === true,
      operations: asArray(operations).flatMap((operation) => asText(operation) ?? []),
      pages: pages.flatMap((name) => {
        const page = pageNamed(name);
        return page ? [{ ...page, facts: factsOn(name) }] : [];
      }),
    };
  });
  const operations = outcomes.flatMap(({ operations, pages }) =>
    operations.map((operation) => ({ operation, pages })),
  );
  return { format: 1, scenario: manifest.scenario, task: manifest.task, outcomes, operations, errors: [] };
}
