import type { JSX } from "hono/jsx/jsx-runtime";
import { duration } from "../../../system/text/duration.ts";
import { count, grouped } from "../../../system/text/plural.ts";
import { oneLine, shortened } from "../../../system/text/short-text.ts";
import type { Excerpt } from "./excerpt.ts";
import { Quoted } from "./quoted.tsx";
import { STEP_LIMITS, type Step } from "./read-steps.ts";
import type { AttemptView } from "./read-view.ts";

const LONGEST_TITLE = 140;
const OPEN_STEPS = 40;
const RESULTS = { ok: "", unknown: "", failed: "failed", refused: "refused", interrupted: "interrupted" };
const REMARKS: Record<string, string> = { wrong: "Wrong", missing: "Missing", unclear: "Unclear" };

export function StepList({ view: { steps, errors, isVoid } }: { view: AttemptView }): JSX.Element {
  if (!steps?.total)
    return (
      <>
        <p class="note">
          {steps?.callsKnown ? (
            "The transcript shows no command and no use of a tool."
          ) : steps ? (
            "This transcript has totals and no steps. The agent's session file has both."
          ) : isVoid ? (
            "The agent left no transcript."
          ) : (
            <>
              There is no transcript to show. Pass the agent's session file to <code>pdesk score</code> or{" "}
              <code>pdesk review</code> with <code>--transcript FILE</code>.
            </>
          )}
        </p>
        {errors && <h3>What it printed as errors</h3>}
        {errors && <Quoted text={errors} />}
      </>
    );
  const { listed, total, failed, startedAt, callsKnown, cutOff } = steps;
  return (
    <>
      <details open={total <= OPEN_STEPS}>
        <summary>
          {count(total, "step")}
          {failed > 0 && `, of which ${grouped(failed)} failed`}
        </summary>
        <ol class="steps">
          {listed.map((step, at) => {
            const skipped = step.number - (listed[at - 1]?.number ?? 0) - 1;
            return (
              <>
                {skipped > 0 && <li class="cut">… {count(skipped, "step")} left out …</li>}
                <StepItem step={step} startedAt={startedAt} />
              </>
            );
          })}
        </ol>
      </details>
      {listed.length < total && (
        <p class="note">
          Listed are the first {STEP_LIMITS.first}, the last {STEP_LIMITS.last}, and up to{" "}
          {STEP_LIMITS.failed} failed ones between. The attempt's transcript has them all.
        </p>
      )}
      {!callsKnown && <p class="note">The transcript does not show how every step went.</p>}
      {cutOff && <p class="note">The transcript ends early, so there may have been more.</p>}
    </>
  );
}

function StepItem({ step, startedAt }: { step: Step<Excerpt>; startedAt: number | null }): JSX.Element {
  const { number, tool, at, input, output, exitCode, cutShort, isFailure } = step;
  const result = isFailure ? "failed" : RESULTS[step.result];
  const notes = [
    at !== null && startedAt !== null && `Began ${duration(Math.max(0, at - startedAt))} into the run.`,
    exitCode !== null && `Exit code ${exitCode}.`,
    isFailure && step.result !== "failed" && "Its output or the log shows the failure.",
    output === null
      ? "The transcript does not hold its output."
      : !output.start && !output.cut && "It printed nothing.",
    cutShort && "The agent was shown only a part of the output.",
  ].filter(Boolean);
  return (
    <li class={isFailure ? "failed" : undefined}>
      <details>
        <summary>
          <span class="number">{number}</span>
          <b>{shortened(tool, 40)}</b>
          <code>{shortened(oneLine(input.start), LONGEST_TITLE)}</code>
          {result && <span class={isFailure ? "status fail" : "status"}>{result}</span>}
        </summary>
        <Quoted class="input" text={input} />
        {output && (output.start || output.cut) && <Quoted text={output} />}
        {notes.length > 0 && <p class="note">{notes.join(" ")}</p>}
      </details>
    </li>
  );
}

export function Messages({ view: { messages } }: { view: AttemptView }): JSX.Element {
  const [last, earlier] = [messages.at(-1), messages.slice(0, -1)];
  if (!last) return <p class="note">None was recorded.</p>;
  return (
    <>
      <Quoted class="words said" text={last} />
      {earlier.length > 0 && (
        <details>
          <summary>
            How {count(earlier.length, "earlier turn or round", "earlier turns or rounds")} ended
          </summary>
          {earlier.map((text) => (
            <Quoted class="words said" text={text} />
          ))}
        </details>
      )}
    </>
  );
}

export function Debrief({
  debrief: { text, items },
}: {
  debrief: NonNullable<AttemptView["debrief"]>;
}): JSX.Element {
  if (!items?.length)
    return items || !text.start ? (
      <p class="note">{items ? "Asked about the docs, it named no problem." : "It gave no answer."}</p>
    ) : (
      <Quoted class="words said" text={text} />
    );
  return (
    <>
      <p class="note">
        What the agent said of the docs afterwards. It is a lead to check, and enters no figure.
      </p>
      <ul class="cards">
        {items.map(({ page, kind, quote, problem, instead }) => (
          <li>
            <strong>{REMARKS[kind]}</strong> <code>{shortened(page, 200)}</code>
            {quote && <blockquote>{shortened(quote, 1000)}</blockquote>}
            <pre class="words">
              {shortened(problem, 1000)}
              {instead && `\nInstead: ${shortened(instead, 1000)}`}
            </pre>
          </li>
        ))}
      </ul>
    </>
  );
}
