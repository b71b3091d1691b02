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
export function Sections({
  of,
  level: Heading = "h4",
  children,
}: {
  of: readonly Section[];
  level?: "h3" | "h4";
  children?: Child;
}): JSX.Element {
  return (
    <>
      {of.map((section, index) => (
        <section>
          {section.title && <Heading>{section.title}</Heading>}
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
