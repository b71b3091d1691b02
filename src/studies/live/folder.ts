import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Shelf } from "../../record/formats/seal.ts";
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

/** The dated folder of one live run. All but the question in hand is sealed as it is added. */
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
  /** Unless the last one says the same. */
  addSummary(summary: LiveSummary): Promise<void>;
  /** Every sealed file but the summaries, which are made of the others, from `path`. */
  files(): string[];
}

/** The run in `out`, whatever its date, or a new one with these questions. */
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
  const seal = async (
    record: string,
    shelf: Shelf,
    files: Record<string, object | string>,
  ): Promise<void> => {
    using draft = openDraft(record, shelf);
    for (const [name, content] of Object.entries(files)) {
      if (typeof content === "string") writeFileSync(join(draft.folder, name), maskKnown(content));
      else writeStored(join(draft.folder, name), content);
    }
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

  const filesOn = (shelf: Shelf): string[] =>
    sealNames(path)
      .filter((name) => name.startsWith(shelf))
      .flatMap((name) =>
        readdirSync(join(path, name)).flatMap((file) => (SEAL_FILES.includes(file) ? [] : `${name}/${file}`)),
      );
  const documents = <Document>(shelf: Shelf): Document[] =>
    filesOn(shelf)
      .filter((file) => file.endsWith(".json") && !file.endsWith(`.${SEARCHES}`))
      .flatMap((file) => read<Document>(join(path, file)) ?? []);
  const [sealed] = documents<SealedQuestions>("questions");
  if (!sealed) throw usageError("damaged_trial", `${path} is not a live run.`, "Give another --out.");
  const [captures, scores] = [documents<Capture>("answers"), documents<AnswerScore>("scores")];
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
      if (!Bun.deepEquals(documents("summaries").at(-1), summary))
        await seal(path, "summaries", { "summary.json": summary });
    },
    files: () => (["questions", "answers", "scores"] as const).flatMap(filesOn),
    [Symbol.dispose]: () => owned.dispose(),
  };
}

/** One whose questions are gone is still a run, and is refused as broken, so that they are not asked again. */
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

/** pdesk wrote it whole, and its seal has been checked, so its version says what it holds. */
function read<Document>(path: string): Document | undefined {
  return readStored(
    path,
    v.custom<Document>((data) => asObject(data).format === 1),
    RESTORE,
  );
}
