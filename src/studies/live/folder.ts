import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { SealKind } from "../../record/formats/seal.ts";
import { SEAL_FILES } from "../../record/seals/entries.ts";
import { signingKey } from "../../record/seals/keys.ts";
import { listLastSeal, openDraft, sealNames } from "../../record/seals/ledger.ts";
import { verifySeals } from "../../record/seals/verify.ts";
import { readStored, writeStored } from "../../record/stored-json.ts";
import { lockTrial } from "../../record/trial-lock.ts";
import { usageError } from "../../system/error.ts";
import { foldersIn } from "../../system/folders-below.ts";
import { asObject } from "../../system/json.ts";
import { maskKnown } from "../../system/secrets/known.ts";
import type { AnswerScore, Capture, LiveSummary, Observation, SealedQuestions } from "./format.ts";

const ASKING = "asking.json";
const SEARCHES = "searches.json";
const RESTORE = "Restore the folder from a copy, or begin again with another --out.";

/** The dated folder of one live run. Each answer and score is sealed as it is added. */
export interface LiveFolder extends Disposable {
  path: string;
  sealed: SealedQuestions;
  captures: Capture[];
  scores: AnswerScore[];
  /** The observation that a kill left without a capture. */
  unfinished(): Observation | undefined;
  keepUnfinished(observation: Observation): void;
  addCapture(capture: Capture, observation: Observation): Promise<void>;
  addScore(score: AnswerScore): Promise<void>;
  /** Adds nothing if the last summary is the same. */
  addSummary(summary: LiveSummary): Promise<void>;
  /** The sealed questions, answers and scores, as paths within the folder. */
  files(): string[];
}

/** Opens the run in `out`, whatever its date, or starts one there with these questions. */
export async function openLiveFolder(
  out: string,
  asked: SealedQuestions,
  now: () => number,
): Promise<LiveFolder> {
  if (statSync(out, { throwIfNoEntry: false })?.isDirectory() === false)
    throw usageError("bad_out", `${out} is not a folder.`, "Give another --out.");
  mkdirSync(out, { recursive: true });
  using held = new DisposableStack();
  held.use(lockTrial(out, out, "Wait for it, or stop it.", ".lock"));
  const key = await signingKey();
  const seal = async (folder: string, kind: SealKind, files: Files): Promise<void> => {
    using draft = openDraft(folder, kind);
    writeFiles(draft.folder, files);
    await draft.seal(key, now());
  };

  const begun = foldersIn(out).find(isRun);
  const path = begun ?? join(out, new Date(now()).toISOString().slice(0, 10));
  if (begun) {
    await listLastSeal(path, key);
    await refuseBroken(path);
  } else {
    const draft = join(out, ".new");
    rmSync(draft, { recursive: true, force: true });
    await seal(draft, "questions", { "questions.json": asked });
    renameSync(draft, path);
  }

  const [sealed] = readSealed<SealedQuestions>(path, "questions");
  if (!sealed) throw usageError("damaged_trial", `${path} is not a live run.`, "Give another --out.");
  const [captures, scores] = [readSealed<Capture>(path, "answers"), readSealed<AnswerScore>(path, "scores")];
  const owned = held.move();
  return {
    ...{ path, sealed, captures, scores },
    unfinished() {
      const observation = read<Observation>(join(path, ASKING));
      return captures.some(({ label }) => label === observation?.slot.label) ? undefined : observation;
    },
    keepUnfinished: (observation) => writeStored(join(path, ASKING), observation),
    async addCapture(capture, { ledger, report }) {
      const { label, kind } = capture;
      await seal(path, "answers", {
        [`${label}.capture.json`]: capture,
        [`${label}.${SEARCHES}`]: { format: 1, kind, ...ledger },
        ...(report?.reflection && { [`${label}.reflection.txt`]: `${report.reflection}\n` }),
      });
      captures.push(capture);
      rmSync(join(path, ASKING), { force: true });
    },
    async addScore(score) {
      await seal(path, "scores", { [`${score.label}.score.json`]: score });
      scores.push(score);
    },
    async addSummary(summary) {
      if (!Bun.deepEquals(readSealed(path, "summaries").at(-1), summary))
        await seal(path, "summaries", { "summary.json": summary });
    },
    files: () => (["questions", "answers", "scores"] as const).flatMap((kind) => filesOfKind(path, kind)),
    [Symbol.dispose]: () => owned.dispose(),
  };
}

/** By name. An object is written as JSON. */
type Files = Record<string, object | string>;

function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    if (typeof content === "string") writeFileSync(join(folder, name), maskKnown(content));
    else writeStored(join(folder, name), content);
  }
}

function filesOfKind(folder: string, kind: SealKind): string[] {
  return sealNames(folder)
    .filter((name) => name.startsWith(kind))
    .flatMap((name) =>
      readdirSync(join(folder, name)).flatMap((file) => (SEAL_FILES.includes(file) ? [] : `${name}/${file}`)),
    );
}

function readSealed<Document>(folder: string, kind: SealKind): Document[] {
  return filesOfKind(folder, kind)
    .filter((file) => file.endsWith(".json") && !file.endsWith(`.${SEARCHES}`))
    .flatMap((file) => read<Document>(join(folder, file)) ?? []);
}

/** A run that has lost its questions file still counts, so that it is refused as broken and not asked again. */
function isRun(folder: string): boolean {
  const has = (file: string): boolean => existsSync(join(folder, file));
  return has("questions/1/questions.json") || (/\d{4}-\d\d-\d\d$/.test(folder) && has("ledger.jws"));
}

async function refuseBroken(path: string): Promise<void> {
  const broken = (await verifySeals(path, [])).seals.find(({ verified }) => !verified);
  if (!broken) return;
  const problem = `The seal of ${broken.path} does not hold: ${broken.problems[0]?.path}, ${broken.problems[0]?.detail}.`;
  throw usageError("broken_seal", problem, RESTORE);
}

/** The seal has shown that pdesk wrote the file, so only its version is checked. */
function read<Document>(path: string): Document | undefined {
  return readStored(
    path,
    v.custom<Document>((data) => asObject(data).format === 1),
    RESTORE,
  );
}
