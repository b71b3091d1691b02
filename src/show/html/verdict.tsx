import type { JSX } from "hono/jsx/jsx-runtime";
import type { Comparison } from "../../score/experiment/comparison-format.ts";
import { verdictLines } from "../experiment/comparison-sections.ts";
import { commandWithoutFolders } from "./publishable.ts";

/** One arm against another, with its tests. */
export function Verdict({
  comparison,
  level: Heading = "h4",
}: {
  comparison: Comparison;
  level?: "h3" | "h4";
}): JSX.Element {
  const { base, candidate, headline, sentence, rerun } = comparison;
  return (
    <section class={`verdict ${headline}`}>
      <Heading>
        {candidate} against {base}: <strong>{headline}</strong>
      </Heading>
      <p>{sentence}</p>
      <ul>
        {verdictLines(comparison).map((line) => (
          <li>{line}</li>
        ))}
      </ul>
      {rerun.length > 0 && <p class="note">To run again what fell at face value:</p>}
      {rerun.map((command) => (
        <pre>{commandWithoutFolders(command)}</pre>
      ))}
    </section>
  );
}
