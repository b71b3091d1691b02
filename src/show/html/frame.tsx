import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { version } from "../../../package.json";
import type { MergedFinding } from "../../record/formats/finding.ts";
import type { Section } from "../section.ts";
import type { Grid, ListedAttempt } from "./listed-attempts.ts";
import { Prose, Sections } from "./section-block.tsx";

/** A page of `report`, `compare` or `score`, before it is made into a file or a folder. Its words are fit to publish. */
export interface Page {
  title: string;
  /** A few words below the title. */
  about: string;
  answers: Answer[];
  parts(links: Links): Part[];
  grid: Grid;
  findings: readonly MergedFinding[];
  /** Where its figures come from. */
  method: string;
}

export interface Answer {
  question: string;
  answer: string;
  /** The id of the part that has the evidence. */
  more?: string;
  picture?: Child;
  /** A link to the first of these attempts that has a view. */
  example?: { words: string; among: readonly ListedAttempt[] };
}

export interface Part {
  id: string;
  /** In the navigation. */
  name: string;
  title: string;
  content: Child;
}

export interface Links {
  /** The address of an attempt's view, where the page has one. */
  view(attempt: ListedAttempt): string | undefined;
  /** By the name that a finding's evidence has: that view, or else the list that the attempt is in. */
  trial(name: string): string | undefined;
  /** Says which attempts the page lacks, if any. */
  shortfall: Child;
}

/** The first screen, and the parts below it. */
export function Overview({ page, links }: { page: Page; links: Links }): JSX.Element {
  const parts = page.parts(links);
  const titleOf = (id: string | undefined): string | undefined => parts.find((part) => part.id === id)?.title;
  return (
    <>
      <section class="opening" id="top">
        <header class="bar-top">
          <span class="brand">pdesk</span>
          <nav aria-label="Parts of the report">
            {parts.map(({ id, name }) => (
              <a href={`#${id}`}>{name}</a>
            ))}
          </nav>
        </header>
        <h1>{page.title}</h1>
        <p class="about">{page.about}</p>
        <div class="answers">
          {page.answers.map(({ question, answer, more, picture, example }) => (
            <div class="answer">
              <h2>{question}</h2>
              {titleOf(more) && (
                <a class="more" href={`#${more}`}>
                  <svg viewBox="0 0 16 16" role="img">
                    <title>{`Go to: ${titleOf(more)}`}</title>
                    <path d="M8 2v11M3 8.5l5 5 5-5" />
                  </svg>
                </a>
              )}
              <p>
                <Prose text={answer} />
              </p>
              {picture}
              {example && (
                <Example words={example.words} href={example.among.map(links.view).find(Boolean)} />
              )}
            </div>
          ))}
        </div>
      </section>
      {parts.map(({ id, title, content }) => (
        <section class="part" id={id}>
          <h2>{title}</h2>
          {content}
        </section>
      ))}
    </>
  );
}

function Example({ words, href }: { words: string; href: string | undefined }): JSX.Element | null {
  return href ? (
    <p>
      <a href={href}>{words}</a>
    </p>
  ) : null;
}

interface ViewProps {
  id: string;
  title: string;
  /** The way back, from the report down. */
  trail: [href: string, name: string][];
  children: Child;
}

/** A screen of its own. In a file that has many, it shows only while the address names it. */
export function View({ id, title, trail, children }: ViewProps): JSX.Element {
  return (
    <article class="view" id={id}>
      <nav class="bar-top trail" aria-label="The way back">
        {trail.map(([href, name]) => (
          <a href={href}>{name}</a>
        ))}
      </nav>
      <h1>{title}</h1>
      <div class="sheet">{children}</div>
    </article>
  );
}

export function Frame({ method, children }: { method: string; children: Child }): JSX.Element {
  return (
    <>
      <main class="page">{children}</main>
      <footer class="page">
        Scored by pdesk {version}. {method} Text that looks like a key is masked.
      </footer>
    </>
  );
}

export function Fold({
  title,
  open,
  children,
}: {
  title: string;
  open?: boolean;
  children: Child;
}): JSX.Element {
  return (
    <details class="fold" open={open}>
      <summary>
        <h3>{title}</h3>
      </summary>
      {children}
    </details>
  );
}

/** Some of the terminal's sections under one title. With none there is no fold. */
export function FoldOf({
  title,
  of,
  children,
}: {
  title: string;
  of: readonly Section[];
  children?: Child;
}): JSX.Element | null {
  if (of.length === 0) return null;
  return (
    <Fold title={title}>
      <Sections of={of.map((section) => (section.title === title ? { ...section, title: "" } : section))}>
        {children}
      </Sections>
    </Fold>
  );
}

const CAVEATS_OPEN = 5;

/** Whoever reads the published page never sees stderr. */
export function Caveats({ of }: { of: readonly string[] }): JSX.Element | null {
  if (of.length === 0) return null;
  return (
    <Fold title={`Caveats (${of.length})`} open={of.length <= CAVEATS_OPEN}>
      <ul class="remarks">
        {of.map((caveat) => (
          <li>
            <Prose text={caveat} />
          </li>
        ))}
      </ul>
    </Fold>
  );
}
