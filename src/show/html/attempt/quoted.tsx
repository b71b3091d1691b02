import type { JSX } from "hono/jsx/jsx-runtime";
import { count } from "../../../system/text/plural.ts";
import type { Excerpt } from "./excerpt.ts";

/** Another's text, with a mark where its middle was left out. */
export function Quoted({
  text: { start, cut },
  class: name,
}: {
  text: Excerpt;
  class?: string;
}): JSX.Element {
  return (
    <pre class={name}>
      {start}
      {cut && <span class="cut">… about {count(cut.characters, "character")} left out …</span>}
      {cut?.end}
    </pre>
  );
}
