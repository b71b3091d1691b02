import { once } from "../docs/once.ts";
import { surveyApp } from "../evidence/app-survey.ts";
import { type Key, signingKey } from "../evidence/seals/keys.ts";
import { type Submission, sealSubmission } from "../evidence/submission.ts";
import { EXIT, PdeskError } from "../formats/error.ts";

export const sealingKey = once(signingKey);

/** An agent can leave what cannot be sealed, such as gigabytes of data. That is a flag on its attempt, and stops nothing. */
export async function sealWorkspace(
  trialFolder: string,
  workspace: string,
  now: () => number,
): Promise<{ submission?: Submission; key: Key; flags: string[] }> {
  const key = await sealingKey();
  try {
    return {
      submission: await sealSubmission(trialFolder, surveyApp(workspace, []), key, now()),
      key,
      flags: [],
    };
  } catch (error) {
    if (!(error instanceof PdeskError) || error.exitCode !== EXIT.usage) throw error;
    return { key, flags: [`The workspace was not sealed. ${error.message}`] };
  }
}
