import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Section } from "../section.ts";
import { SectionTable } from "./tables.tsx";

/** Text in backticks is a command. */
export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <>{text.split(/`(pdesk [^`]*)`/).map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>
  );
}

/** The sections that the terminal shows, so the two never disagree. `children` go above the first one's table. */
export function Sections({ of, children }: { of: readonly Section[]; children?: Child }): JSX.Element {
  return (
    <>
      {of.map((section, index) => (
        <section>
          <h2>{section.title}</h2>
          {index === 0 && children}
          {section.table && <SectionTable section={section} />}
          {section.items && (
            <ul class="remarks">
              {section.items.map(([first, ...more]) => (
                <li>
                  {first}
                  {more.map((line) => (
                    <small>{line}</small>
                  ))}
                </li>
              ))}
            </ul>
          )}
          {section.notes?.map((note) => (
            <p class="note">
              <Prose text={note} />
            </p>
          ))}
        </section>
      ))}
    </>
  );
}
