import type { JSX } from "hono/jsx/jsx-runtime";
import type { Judged } from "../../score/experiment/judge.ts";
import type { Side } from "../../score/experiment/matchup.ts";
import { leastTokensOf, tokensOf } from "../../score/experiment/measures.ts";
import { recordedArm } from "../../score/experiment/run.ts";
import { tallyOf } from "../../score/experiment/tallies.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { oneLine, shortened } from "../../system/text/short-text.ts";
import { agentName } from "../experiment/answers/subject.ts";
import { atLeast, dollars, NOT_AVAILABLE } from "../score-cells.ts";
import { agentTimeText } from "./attempt/agent-time.ts";
import type { Grid, GridCell, ListedAttempt } from "./listed-attempts.ts";
import { publishable } from "./publishable.ts";
import { Scroll, Table } from "./tables.tsx";

const OPEN_TASKS = 25;
const MOST_MARKS = 30;
const LONGEST_REASON = 200;

const RESULTS = {
  pass: "passed",
  fail: "failed",
  undetermined: "undetermined",
  unchecked: "not checked",
  void: "void",
};
type Result = keyof typeof RESULTS;

/** The address of an attempt's view, where the page has one. */
export type ViewLink = (attempt: ListedAttempt) => string | undefined;

function resultOf({ status, score, row, contaminated }: Judged): Result {
  const isUnchecked = score && !score.row.completion && !row.checks?.length && !row.reason && !contaminated;
  return status === "undetermined" && isUnchecked ? "unchecked" : status;
}

function countsOf(attempts: readonly Judged[]): [Result, number][] {
  const groups = Map.groupBy(attempts, resultOf);
  return (Object.keys(RESULTS) as Result[]).flatMap((result) => {
    const { length } = groups.get(result) ?? [];
    return length > 0 ? [[result, length] as [Result, number]] : [];
  });
}

const countsText = (counts: readonly [Result, number][]): string =>
  counts.map(([result, amount]) => `${grouped(amount)} ${RESULTS[result]}`).join(", ");

/** A mark for each attempt, or one bar for many. */
export function Marks({ attempts }: { attempts: readonly Judged[] }): JSX.Element {
  const counts = countsOf(attempts);
  const isFew = attempts.length <= MOST_MARKS;
  return (
    <span class={isFew ? "marks" : "marks many"} role="img" aria-label={countsText(counts)}>
      {isFew
        ? attempts.map((attempt) => <i class={`mark is-${resultOf(attempt)}`} />)
        : counts.map(([result, amount]) => <i class={`is-${result}`} style={`flex-grow:${amount}`} />)}
    </span>
  );
}

/** Attempts of which none is decided have no share, as "0 of 3" would read as three failures. */
function Tally({ attempts }: { attempts: readonly Judged[] }): JSX.Element {
  // Discovery claims no rate.
  if (attempts.some(({ row }) => row.discovery)) return <strong>{count(attempts.length, "attempt")}</strong>;
  const { passes, undetermined, scored } = tallyOf(attempts);
  const besides = countsText(countsOf(attempts).filter(([result]) => result !== "pass" && result !== "fail"));
  if (undetermined === scored) return <strong>{besides}</strong>;
  return (
    <>
      <span>
        <strong>
          {grouped(passes)} of {grouped(scored)}
        </strong>{" "}
        passed
      </span>
      {besides && <small>{besides}</small>}
    </>
  );
}

/** An arm's name, with its agent below it where the run has several. */
function SideHead({ side: { name, arm, run } }: { side: Side }): JSX.Element {
  const { gridRow, agent } = recordedArm(run, arm) ?? {};
  const known = agent && agentName(agent, run.experiment?.inputs.arms ?? []);
  const shown = publishable({
    name: gridRow !== undefined && name === arm ? gridRow : name,
    // The names of its attempts have the label.
    by: known === agent?.label ? known : `${known} (${agent?.label})`,
  });
  return (
    <th scope="col">
      {shown.name}
      {shown.by && <small>{shown.by}</small>}
    </th>
  );
}

export function GridView({ grid, link }: { grid: Grid; link: ViewLink }): JSX.Element {
  const { sides, rows, hidden } = grid;
  const cellView = (cell: GridCell | undefined): JSX.Element => {
    if (!cell) return <td class="quiet">not run</td>;
    const [only, another] = cell.listed;
    const { passes, undetermined, scored } = tallyOf(cell.all);
    const tone =
      undetermined > 0 || scored === 0 ? "open" : passes === scored ? "good" : passes > 0 ? "mixed" : "bad";
    return (
      <td>
        <a class={`cell ${tone}`} href={(only && !another && link(only)) || `#${cell.id}`}>
          <Tally attempts={cell.all} />
          <Marks attempts={cell.all} />
        </a>
      </td>
    );
  };
  const table = (some: Grid["rows"], withTotals: boolean): JSX.Element => (
    <Scroll>
      <table class="grid" style={`--columns:${sides.length}`}>
        <thead>
          <tr>
            <th scope="col">Task</th>
            {sides.map((side) => (
              <SideHead side={side} />
            ))}
          </tr>
        </thead>
        <tbody>
          {some.map(({ task, cells }) => (
            <tr>
              <th scope="row">{publishable(task)}</th>
              {cells.map(cellView)}
            </tr>
          ))}
        </tbody>
        {withTotals && (
          <tfoot>
            <tr>
              <th scope="row">All {grouped(rows.length + hidden)} tasks</th>
              {sides.map(({ attempts }) => (
                <td>{attempts.length > 0 && <Tally attempts={attempts} />}</td>
              ))}
            </tr>
          </tfoot>
        )}
      </table>
    </Scroll>
  );
  return (
    <>
      <p class="lead">
        Each column is an arm, which is one way of giving agents the docs. Each mark is one attempt at the
        task. Choose a cell to see what happened.
      </p>
      {table(rows.slice(0, OPEN_TASKS), rows.length > 1)}
      <p class="legend">
        {countsOf(sides.flatMap(({ attempts }) => attempts)).map(([result]) => (
          <span>
            <i class={`mark is-${result}`} />
            {RESULTS[result]}
          </span>
        ))}
      </p>
      {rows.length > OPEN_TASKS && (
        <details>
          <summary>{count(rows.length - OPEN_TASKS, "more task")}</summary>
          {table(rows.slice(OPEN_TASKS), false)}
        </details>
      )}
      {hidden > 0 && (
        <p class="note">{count(hidden, "task")} that passed more often are only in the output of --json.</p>
      )}
    </>
  );
}

const FIGURES: [title: string, of: (attempt: Judged, cell: GridCell) => string | undefined | null | false][] =
  [
    [
      "Outcomes passed",
      ({ score, row }) => {
        const judged = score?.row.completion?.outcomes ?? row.checks ?? [];
        return (
          judged.length > 0 &&
          `${judged.filter(({ status }) => status === "pass").length} of ${judged.length}`
        );
      },
    ],
    ["Agent's time", (attempt, { clock }) => agentTimeText(attempt, clock, attempt.score?.row.time)],
    [
      "Tokens",
      (attempt) => {
        const least = leastTokensOf(attempt);
        return least !== null && atLeast(tokensOf(attempt) === null, grouped(least));
      },
    ],
    [
      "Cost",
      ({ row, score }) => {
        const cost = dollars(row.costUsd ?? score?.row.tokens?.costUsd ?? null);
        return (
          cost &&
          atLeast(Boolean(row.tokensLowerBound || row.timedOut || score?.row.tokens?.lowerBound), cost)
        );
      },
    ],
    [
      "Doc fetches",
      ({ score }) => score?.row.docs && atLeast(score.row.incomplete, grouped(score.row.docs.fetches)),
    ],
    [
      "Dead ends",
      ({ score }) => score?.row.docs && atLeast(score.row.incomplete, grouped(score.row.docs.deadEnds)),
    ],
    [
      "Iterations",
      ({ score }) =>
        typeof score?.row.iterations === "number" &&
        atLeast(score.row.iterationsLowerBound, grouped(score.row.iterations)),
    ],
  ];

/** Why it did not pass, in a line. */
function reasonOf({ status, row, score, contaminated, reviewed }: Judged): string | undefined {
  if (status === "pass") return undefined;
  if (contaminated) return "Contaminated";
  if (row.timedOut) return "Out of time";
  const failed =
    score?.row.completion?.outcomes.find((outcome) => outcome.status === "fail")?.title ??
    row.checks?.find((check) => check.status === "fail")?.name;
  const reason = status === "fail" ? failed : reviewed ? undefined : row.reason;
  return reason && shortened(oneLine(publishable(reason)), LONGEST_REASON);
}

/** How the report counts it, which its checks alone do not say where time ran out or it is contaminated. */
function ResultLine({ attempt }: { attempt: Judged }): JSX.Element {
  const [result, reason] = [resultOf(attempt), reasonOf(attempt)];
  return (
    <>
      <i class={`mark is-${result}`} /> {RESULTS[result]}
      {reason && <small>{reason}</small>}
    </>
  );
}

/** The attempts of one cell, with the figures that any of them has. */
export function CellView({ cell, link }: { cell: GridCell; link: ViewLink }): JSX.Element {
  const { listed, all } = cell;
  const figures = FIGURES.filter(([, of]) => listed.some(({ judged }) => of(judged, cell)));
  return (
    <>
      <p class="lead">{countsText(countsOf(all))}.</p>
      <Table class="listing" head={["Attempt", "Result", ...figures.map(([title]) => title)]}>
        {listed.map((attempt) => {
          const { judged } = attempt;
          const [name, href] = [publishable(attempt.name), link(attempt)];
          return (
            <tr>
              <th scope="row">{href ? <a href={href}>{name}</a> : name}</th>
              <td>
                <ResultLine attempt={judged} />
              </td>
              {figures.map(([, of]) => (
                <td>{of(judged, cell) || NOT_AVAILABLE}</td>
              ))}
            </tr>
          );
        })}
      </Table>
      {all.length > listed.length && (
        <p class="note">
          {count(all.length - listed.length, "more attempt")} are counted and not listed, passes first.
        </p>
      )}
    </>
  );
}
