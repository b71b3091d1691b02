import { describeAnswer } from "../post.ts";
import type { Probe, ProbeName } from "./build.ts";
import { likelyMistakes, type Mistake } from "./mistakes.ts";
import { type Reaction, reactionOf, type Sent } from "./send.ts";

export interface ProbeResult {
  name: ProbeName;
  expected: Probe["expected"];
  /** `warn`: accepted though pdesk would refuse it, where the scheme's makers accept it too. */
  status: "pass" | "fail" | "warn" | "undetermined" | "not_applicable";
  httpStatus: number | null;
  reaction: Reaction | null;
  observed: string;
}

export interface ProbeVerdict {
  /** `pass` only if every probe that applies was decided and none failed. */
  status: "pass" | "fail" | "undetermined";
  probes: ProbeResult[];
  mistakes: Mistake[];
}

/** Judges by the answers alone. What a receiver did with a delivery is not visible in them. */
export function judgeProbes(sent: readonly Sent[]): ProbeVerdict {
  const control = sent.find(({ probe }) => probe.name === "genuine")?.answer;
  const controlAccepted = control !== undefined && reactionOf(control) === "accepted";
  const probes = sent.map((each) => resultOf(each, controlAccepted));
  const any = (status: ProbeResult["status"]): boolean => probes.some((probe) => probe.status === status);
  return {
    status: any("fail") ? "fail" : any("undetermined") || !controlAccepted ? "undetermined" : "pass",
    probes,
    mistakes: likelyMistakes(probes),
  };
}

function resultOf({ probe, answer }: Sent, controlAccepted: boolean): ProbeResult {
  const unanswered = { name: probe.name, expected: probe.expected, httpStatus: null, reaction: null };
  if ("notApplicable" in probe)
    return { ...unanswered, status: "not_applicable", observed: probe.notApplicable };
  if (!answer) return { ...unanswered, status: "undetermined", observed: "not sent" };

  const reaction = reactionOf(answer);
  const result = (status: ProbeResult["status"], remark = ""): ProbeResult => ({
    ...unanswered,
    httpStatus: answer.kind === "status" ? answer.status : null,
    reaction,
    status,
    observed: `${reaction === "unseen" ? "not tested" : reaction} (${describeAnswer(answer)})${remark}`,
  });

  if (reaction === "unseen") return result("undetermined");
  if (probe.expected === "accept") {
    if (reaction !== "accepted") return result("fail");
    return result("pass", probe.name === "repeat" ? "; an answer cannot show whether it was dropped" : "");
  }
  if (reaction === "crashed") return result("fail");
  if (reaction === "accepted") {
    return probe.optional ? result("warn", "; the scheme's own library accepts it too") : result("fail");
  }
  if (!controlAccepted) return result("undetermined", ", but the genuine one was not accepted either");
  return result(reaction === "refused" ? "pass" : "fail");
}
