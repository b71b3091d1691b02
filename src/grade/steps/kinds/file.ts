import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { eventually } from "../../../system/bounded.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { find } from "../../../system/workspace-files.ts";
import { fail, failUnseen, pass, undetermined } from "../../verdict.ts";
import { AFTER_ANSWER_MS } from "../expectations.ts";
import { OUTPUT_LIMIT, plainOutput, withExcerpt } from "../output.ts";
import type { StepKind } from "../step-kind.ts";

const OUTSIDE = "leads out of the app's folder";

/** A file that the app must have written while it was graded. It stands for the page in its own step. */
export const file: StepKind<"file"> = {
  keys: { file: { isEvidence: true } },
  validate({ file: path }, { pageKeys: [key], mistake }) {
    if (path === undefined) return;
    if (key) throw mistake([key], "cannot stand beside file", "Make them two steps.");
    if (leadsOut(path)) throw mistake(["file"], OUTSIDE, "Give its path from the top of the app.");
  },
  async act(context) {
    const { step, state, signal } = context;
    const path = step.file;
    if (path === undefined) return undefined;
    if (leadsOut(path)) return undetermined(`The scenario names ${path}, which ${OUTSIDE}.`);
    const { ranIn, output } = state.lastAction;
    const { app, copiedAt } = ranIn ?? context;
    // No program can set a file's ctime back, as it can its mtime.
    const isNew = (real: string): boolean => Math.floor(statSync(real).ctimeMs) > copiedAt;
    const isWritten = (): boolean => {
      const seen = find(app.workFolder, path);
      return seen.kind === "file" && seen.size > 0 && isNew(seen.real);
    };
    if (!ranIn) await eventually(AFTER_ANSWER_MS, isWritten, signal);

    const found = find(app.workFolder, path);
    if (found.kind === "other") return fail(`${path} ${found.what}.`);
    if (found.kind !== "file" || !isNew(found.real)) {
      const lack =
        found.kind === "file" ? `It left ${path} as it came with the app.` : `It wrote no file ${path}.`;
      return failUnseen(withExcerpt(lack, output));
    }
    context.output = plainOutput({
      lead: `${path} holds`,
      text: decodeText(await Bun.file(found.real).slice(0, OUTPUT_LIMIT).bytes()),
      isCut: found.size > OUTPUT_LIMIT,
      isHidden: output?.isHidden ?? false,
    });
    return pass(`It wrote ${path}.`);
  },
};

function leadsOut(path: string): boolean {
  return isAbsolute(path) || path.split("/").includes("..");
}
