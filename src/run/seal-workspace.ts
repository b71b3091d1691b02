import { dirname, join, relative } from "node:path";
import { surveyApp } from "../record/app-survey.ts";
import { type Key, signingKey } from "../record/seals/keys.ts";
import type { Starter } from "../record/starter.ts";
import { maskWarnings, type Submission, sealSubmission } from "../record/submission.ts";
import { recallSecrets } from "../record/trial-secrets.ts";
import { keepUnsealed } from "../record/unsealed.ts";
import { checkWarningText } from "../show/check-warnings.ts";
import { aboutWorkspace } from "../show/fault.ts";
import { EXIT, PdeskError } from "../system/error.ts";
import { once } from "../system/once.ts";
import { MOST_MASKED_GIB } from "../system/secrets/files.ts";
import { nameList } from "../system/text/name-list.ts";
import type { Trial } from "./task.ts";

export const sealingKey = once(signingKey);

export interface SealedWork {
  /** Absent where the work could not be sealed. */
  submission?: Submission;
  key: Key;
  flags: string[];
}

/** An agent can leave what cannot be sealed, such as gigabytes of data. Its work is then kept unsealed, and a flag says where. */
export async function sealWorkspace(
  { folder: trial, workspace, now, signal }: Pick<Trial, "folder" | "workspace" | "now" | "signal">,
  starter?: Starter,
): Promise<SealedWork> {
  const key = await sealingKey();
  try {
    const survey = surveyApp(workspace, []);
    // In Harbor's verifier, another process made the account whose values must be masked.
    const files = survey.kept.flatMap(({ type, path }) => (type === "file" ? join(workspace, path) : []));
    await recallSecrets(trial, files, signal);
    const submission = await sealSubmission(trial, survey, key, now(), signal, starter);
    return { submission, key, flags: maskWarnings(submission).map(checkWarningText) };
  } catch (error) {
    if (!(error instanceof PdeskError) || error.exitCode !== EXIT.usage) throw error;
    const { folder, lost } = await keepUnsealed(trial, workspace, signal);
    const flags = [
      `The work is kept unsealed in ${relative(dirname(dirname(trial)), folder)}. ${aboutWorkspace(error.message, workspace)}`,
      lost.length > 0 &&
        `Not kept, as unreadable or past the limit of ${MOST_MASKED_GIB} GiB: ${nameList(lost)}.`,
    ];
    return { key, flags: flags.filter((flag) => flag !== false) };
  }
}
