import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { FindingCalls, WordedFinding } from "../../record/formats/finding.ts";
import type { FindingPatch } from "../../record/formats/finding-patch.ts";
import type { CallPart, CallSeen } from "../../record/formats/trial-evidence.ts";

const PART_NAMES: Record<CallPart, string> = {
  parameter: "Parameters",
  field: "Fields",
  header: "Headers",
  scheme: "Authorization",
  type: "Content type",
};

function Part({ caption, children }: { caption: Child; children: Child }): JSX.Element {
  return (
    <figure class="finding-part">
      <figcaption>{caption}</figcaption>
      {children}
    </figure>
  );
}

function Marked({ text, words }: { text: string; words: string | null }): JSX.Element {
  const at = words ? text.indexOf(words) : -1;
  if (!words || at === -1) return <>{text}</>;
  return (
    <>
      {text.slice(0, at)}
      <mark>{words}</mark>
      {text.slice(at + words.length)}
    </>
  );
}

/** A trial that kept no copy of its docs has only the line itself. */
export function DocsLines({
  finding,
  place,
}: {
  finding: WordedFinding;
  place?: string;
}): JSX.Element | null {
  const { quote, line, wrong } = finding;
  const excerpt = finding.excerpt ?? (quote === null ? null : { firstLine: line, lines: [quote], at: 0 });
  if (!excerpt) return null;
  const { firstLine, lines, at } = excerpt;
  return (
    <Part caption={place ? `What the docs say at ${place}` : "What the docs say"}>
      <div class="finding-lines">
        {lines.map((text, index) => (
          <div class={index === at ? "finding-line at-fault" : "finding-line"}>
            <code class="finding-gutter">
              {index === at && "> "}
              {firstLine !== null && firstLine + index}
            </code>
            <code>
              <Marked text={text} words={index === at ? wrong : null} />
            </code>
          </div>
        ))}
      </div>
    </Part>
  );
}

export function Calls({ calls: { failed, worked } }: { calls: FindingCalls }): JSX.Element {
  const wasAccepted = failed.status < 400;
  return (
    <div class="finding-calls">
      <Part caption={wasAccepted ? "The call in question, which got no error" : "The call that failed"}>
        <Call call={failed} other={worked} message={failed.message} />
      </Part>
      {worked && (
        <Part caption={worked.replaces ? "The call that worked" : "The agent's next call that worked"}>
          <Call call={worked} other={failed} didWork />
        </Part>
      )}
    </div>
  );
}

interface CallProps {
  call: CallSeen;
  /** What it lacks of this call is marked. */
  other: CallSeen | null;
  message?: string | null;
  didWork?: boolean;
}

function Call({ call: { route, status, sent }, other, message, didWork }: CallProps): JSX.Element {
  const isOwn = (part: CallPart, name: string): boolean =>
    other?.route === route && !other.sent.some((each) => each.part === part && each.name === name);
  return (
    <div class={didWork ? "finding-call worked" : "finding-call"}>
      <code>
        <strong>{route}</strong>
      </code>
      {Array.from(
        Map.groupBy(sent, ({ part }) => part),
        ([part, names]) => (
          <div>
            <span class="quiet">{PART_NAMES[part]}: </span>
            {names.map(({ name }, index) => (
              <>
                {index > 0 && ", "}
                <code>{isOwn(part, name) ? <mark>{name}</mark> : name}</code>
              </>
            ))}
          </div>
        ),
      )}
      <div>
        <span class="quiet">The API answered: </span>
        <code>{[status, message].filter(Boolean).join(" ")}</code>
      </div>
    </div>
  );
}

export function Patch({ patch: { file, proven, rerun, edits } }: { patch: FindingPatch }): JSX.Element {
  const tried =
    rerun && rerun.before.of > 0 && rerun.after.of > 0
      ? `Fresh attempts ran into the fault or failed in ${rerun.before.troubled} of ${rerun.before.of} without it, and in ${rerun.after.troubled} of ${rerun.after.of} with it.`
      : "It has not been tried on fresh attempts.";
  const caption = (
    <>
      The patch, from <code>{file}</code>. <strong>{proven ? "Proven." : "Not proven."}</strong>
    </>
  );
  return (
    <Part caption={caption}>
      <div class="finding-lines">
        {edits.map(({ line, removed, added }) => (
          <>
            {removed.map((text, index) => (
              <del class="finding-line">
                <code class="finding-gutter">- {line + index}</code>
                <code>{text}</code>
              </del>
            ))}
            {added.map((text, index) => (
              <ins class="finding-line">
                <code class="finding-gutter">+ {line + index}</code>
                <code>{text}</code>
              </ins>
            ))}
          </>
        ))}
      </div>
      <p class="note">{tried}</p>
    </Part>
  );
}
