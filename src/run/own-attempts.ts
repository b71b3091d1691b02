import { transcriptsIn } from "../record/transcripts/files.ts";
import { readTranscript } from "../record/transcripts/read.ts";
import { stepMaker } from "../score/iterations/step.ts";

/** How many of the agent's calls built or tested its work. Null where no transcript shows them. */
export async function ownAttemptsIn(trialFolder: string): Promise<number | null> {
  const files = transcriptsIn(trialFolder);
  if (files.length === 0) return null;
  const stepOf = stepMaker({ facts: [], names: [], errors: [] });
  const { calls, callsKnown } = await readTranscript(
    files,
    (call) => stepOf(call).attempt?.buildsOrTests === true,
  );
  return callsKnown || calls.length > 0 ? calls.filter(({ kept }) => kept).length : null;
}
