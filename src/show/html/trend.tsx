import type { JSX } from "hono/jsx/jsx-runtime";
import type { MergedFinding } from "../../record/formats/finding.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { totalText } from "../experiment/run-section.ts";
import type { TrendStep } from "../experiment/trend.ts";
import { placeText } from "../findings/section.ts";
import { RateChart } from "./experiment-charts.tsx";
import { publishable } from "./publishable.ts";
import { Table } from "./tables.tsx";

const MOST_NAMED = 8;

export function TrendView({ steps }: { steps: readonly TrendStep[] }): JSX.Element {
  const byArm = Map.groupBy(
    steps.flatMap(({ path, arms }) => arms.map((arm) => ({ arm, path }))),
    ({ arm }) => arm.name,
  );
  const isDated = steps.every(({ began }) => began !== null);
  const unlike = [...new Set(steps.flatMap((step) => step.unlike))];
  return (
    <>
      <p class="lead">
        {count(steps.length, "run")},{" "}
        {isDated ? "the oldest first" : "in the order given, as not all have a date"}. They were not tested
        against each other, so a rise or a fall may be chance. <code>pdesk compare</code> tests two.
      </p>
      {unlike.length > 0 && (
        <p class="caveats">
          The runs differ in their {unlike.join(" and ")}, so a change need not come from the docs.
        </p>
      )}
      <div class="columns">
        {Array.from(byArm, ([name, own]) => (
          <RateChart
            title={`Pass rate of ${publishable(name)}`}
            arms={own.map(({ arm, path }) => ({ ...arm, name: publishable(path) }))}
          />
        ))}
      </div>
      <Table class="trend" head={["Run", "Cost", "Findings", "Differs from the run before in"]}>
        {steps.map((step, at) => (
          <tr>
            <th scope="row">
              {publishable(step.path)}
              {step.began !== null && (
                <small>{new Date(step.began).toJSON().slice(0, 16).replace("T", " ")} UTC</small>
              )}
            </th>
            <td>
              {totalText(step.total) ?? "not known"}
              <small>{effortText(step)}</small>
            </td>
            <td>
              {step.findings ? grouped(step.findings.length) : "not known"}
              <Places title="New" findings={step.came} />
              <Places title="No longer seen" findings={step.went} />
            </td>
            <td>{at > 0 && publishable(changeText(step))}</td>
          </tr>
        ))}
      </Table>
      {steps.some(({ went }) => went.length > 0) && (
        <p class="note">
          A finding that is no longer seen may be fixed, or no attempt of that run may have met it.
        </p>
      )}
    </>
  );
}

function effortText({ arms }: TrendStep): string {
  const attempts = count(
    arms.reduce((sum, { scored }) => sum + scored, 0),
    "attempt",
  );
  if (arms.every(({ spending }) => spending.tokens === null)) return attempts;
  const tokens = arms.reduce((sum, { spending }) => sum + (spending.tokens ?? 0), 0);
  return `${arms.every(({ spending }) => spending.exact) ? "" : "at least "}${count(tokens, "token")} in ${attempts}`;
}

function changeText({ changed, unlike }: TrendStep): string {
  if (changed) return changed.join("; ") || "nothing that is recorded";
  return unlike.length > 0 ? `${unlike.join(" and ")}; the rest is not known` : "not known";
}

function Places({
  title,
  findings,
}: {
  title: string;
  findings: readonly MergedFinding[];
}): JSX.Element | null {
  if (findings.length === 0) return null;
  return (
    <small>
      {title}:{" "}
      {findings.slice(0, MOST_NAMED).map((finding, at) => (
        <>
          {at > 0 && ", "}
          <code>{publishable(placeText(finding))}</code>
        </>
      ))}
      {findings.length > MOST_NAMED && ` and ${grouped(findings.length - MOST_NAMED)} more`}
    </small>
  );
}
