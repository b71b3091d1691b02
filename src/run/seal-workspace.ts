import { dirname, relative } from "node:path";
import { surveyApp } from "../record/app-survey.ts";
import { type Key, signingKey } from "../record/seals/keys.ts";
import { maskedNotes, type Submission, sealSubmission } from "../record/submission.ts";
import { keepUnsealed } from "../record/unsealed.ts";
import { EXIT, PdeskError } from "../system/error.ts";
import { once } from "../system/once.ts";
import { MOST_MASKED_GIB } from "../system/secrets/files.ts";
import { nameList } from "../system/text/name-list.ts";
import type { TrialSetting } from "./plan.ts";

export const sealingKey = once(signingKey);

/** An agent can leave what cannot be sealed, such as gigabytes of data. Its work is then kept unsealed, and a flag says where. */
export async function sealWorkspace({
  stem,
  workspace,
  now,
  signal,
}: Pick<TrialSetting, "stem" | "workspace" | "now" | "signal">): Promise<{
  submission?: Submission;
  key: Key;
  flags: string[];
}> {
  const [trial, key] = [`${stem}.trial`, await sealingKey()];
  try {
    const submission = await sealSubmission(trial, surveyApp(workspace, []), key, now(), signal);
    return { submission, key, flags: maskedNotes(submission) };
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

/** The workspace's own path says nothing once it is gone. */
export function aboutWorkspace(text: string, workspace: string): string {
  const inside = text.replaceAll(`${workspace}/`, "");
  return inside.replaceAll(workspace, inside.startsWith(workspace) ? "The workspace" : "the workspace");
}
