import { leftNoApp } from "../../../record/formats/attempt.ts";
import type { Judged } from "../../../score/experiment/judge.ts";
import type { NumberOf } from "../../../score/experiment/measures.ts";
import { count, grouped } from "../../../system/text/plural.ts";
import { atLeast, dollars } from "../../score-cells.ts";
import type { ScoreRow } from "../../score-result.ts";
import { agentTimeText } from "./agent-time.ts";
import type { Steps } from "./read-steps.ts";

const MOST_NAMED = 2;
const VERDICTS = { pass: "Passed", fail: "Failed", undetermined: "Undetermined", void: "Void" };

/** What happened, in a line or two. */
export interface Opening {
  status: string;
  verdict: string;
  why: string;
  work: string;
  /** What puts the result in doubt. */
  doubts: string[];
}

/** The verdict is the report's, which the checks alone do not give where time ran out or the attempt is contaminated. */
export function openingOf(
  judged: Judged | undefined,
  score: ScoreRow | undefined,
  steps?: Steps<unknown>,
  isUnchanged = false,
  clock?: NumberOf,
): Opening {
  const { status = "undetermined", row, contaminated, reviewed } = judged ?? {};
  const outcomes =
    score?.completion?.outcomes ?? row?.checks?.map(({ name, status }) => ({ title: name, status })) ?? [];
  const named = (wanted: string, what: string): string | false => {
    const titles = outcomes.filter((each) => each.status === wanted).map(({ title }) => `“${title}”`);
    const more = titles.length > MOST_NAMED ? ` and ${titles.length - MOST_NAMED} more` : "";
    return titles.length > 0 && `${what}: ${titles.slice(0, MOST_NAMED).join(", ")}${more}.`;
  };
  const passed = outcomes.filter((each) => each.status === "pass").length;
  // The runner may fail an attempt on grounds that are no outcome, such as the app's own build.
  const besides = row?.checks?.find(
    (check) => check.status === "fail" && !outcomes.some(({ title }) => title === check.name),
  );
  const isUnchecked = status === "undetermined" && outcomes.length === 0 && !row?.reason && !contaminated;
  const why = [
    contaminated && "The agent saw what could have given the answer away, so its checks decide nothing.",
    row?.timedOut && "The agent ran out of time.",
    isUnchanged && "The agent changed nothing.",
    !reviewed && row?.reason?.replace(/(?<![.!?])$/, "."),
    status === "void" && "It is not scored.",
    isUnchecked && "Neither pdesk nor a reviewer has judged its app.",
    outcomes.length > 0 &&
      `${grouped(passed)} of ${count(outcomes.length, "outcome")} passed${reviewed ? ", after review" : ""}.`,
    row && leftNoApp(row) && !reviewed
      ? "The agent left no app."
      : named("fail", "Not met") || named("undetermined", "Not decided"),
    status === "fail" && besides && `Not met besides: “${besides.name}”.`,
    Boolean(row?.repairs?.rounds) && `It had ${count(row?.repairs?.rounds ?? 0, "repair")}.`,
    status === "fail" && row?.claim === "done" && "The agent said that it was done.",
  ];

  const time = agentTimeText(judged, clock, score?.time);
  const least = (amount: number, thing: string): string =>
    atLeast(score?.incomplete ?? false, count(amount, thing));
  const tokens = !score && typeof row?.tokens === "number" && count(row.tokens, "token");
  const cost = !score && dollars(row?.costUsd ?? null);
  const deeds = [
    time && `worked for ${time}`,
    steps && steps.total > 0 && `took ${atLeast(steps.cutOff, count(steps.total, "step"))}`,
    score?.docs &&
      (judged?.hasDocs || score.docs.fetches > 0) &&
      `fetched the docs ${least(score.docs.fetches, "time")}`,
    score?.api &&
      score.api.requests > 0 &&
      `made ${least(score.api.requests, "API call")}${score.api.errors > 0 ? `, ${grouped(score.api.errors)} of which got an error` : ""}`,
    (tokens || cost) &&
      `spent ${atLeast(row?.tokensLowerBound === true, [tokens, cost].filter(Boolean).join(", or "))}`,
  ].filter(Boolean);
  const last = deeds.pop();
  return {
    status: isUnchecked ? "unchecked" : status,
    verdict: isUnchecked ? "Not checked" : VERDICTS[status],
    why: why.filter(Boolean).join(" "),
    work: last ? `The agent ${deeds.length > 0 ? `${deeds.join(", ")} and ` : ""}${last}.` : "",
    doubts: [...(row?.contamination ?? []), ...(row?.flags ?? [])],
  };
}
