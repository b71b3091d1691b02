import type { AttemptCheck } from "../record/formats/attempt.ts";

/** A repair is a new session, so it needs the request again. Of the judgement it hears only what was seen to fail. */
export function repairPrompt(request: string, checks: readonly AttemptCheck[]): string {
  const failed = checks.filter(({ status }) => status === "fail");
  return [
    "This folder holds your earlier work on the request below. It was tried, and this went wrong:",
    failed.map(({ name, observed }) => `- ${name}: ${observed.trim().replaceAll("\n", "\n  ")}`).join("\n"),
    "Mend it. The request was:",
    request,
  ].join("\n\n");
}
