import type { JSX } from "hono/jsx/jsx-runtime";

/** Each term, how it is spelled in a page's markup, and what it means. docs/glossary.md says the same. */
export const TERMS: [name: string, spelling: RegExp, meaning: string][] = [
  [
    "Arm",
    /arms?\b/,
    "One way of giving agents the docs, such as web pages alone, or with Markdown and search too. Arms get the same tasks, so that they can be compared. The first is the control.",
  ],
  [
    "Attempt",
    /(?:attempt|trial)s?\b/,
    "One try at one task by an agent that starts fresh. Its files, and some commands, call it a trial.",
  ],
  [
    "Claim",
    /claims?\b|false (?:posi|nega)tives?\b/,
    "What the agent said of its own work: done, or failed. It decides nothing. A false positive is a claim of done where a check failed, and a false negative is the reverse.",
  ],
  [
    "Contamination",
    /contaminat(?:ion|ed)\b/,
    "The agent saw something that could have given the answer away, so its attempt counts as undetermined.",
  ],
  ["Dead end", /dead ends?\b/, "A page or file that the agent asked for, and that was not there (404)."],
  [
    "Finding",
    /findings?\b(?! a true)/,
    "One thing wrong in the docs, at one place. It is confirmed where a record shows it, and suspected (a lead) where it rests on an agent's word or on a guess.",
  ],
  [
    "Interval",
    /intervals?\b/,
    "The range in which the true figure probably lies, with 95% confidence. Few attempts make it wide. It holds for these tasks and this agent, not for others.",
  ],
  [
    "Iteration",
    /iterations?\b/,
    "A build, test, run or API call that failed, and that the agent went back to fix.",
  ],
  [
    "Outcome",
    /outcomes?\b/,
    "One thing that the agent's app must do. An attempt passes when all of its outcomes do.",
  ],
  [
    "p",
    /p(?= (?:=|&lt;) \d)/,
    "How often chance alone would give a gap this large between arms that are really alike. Above 0.05, chance may explain the gap. It is exact for pass rates; for cost and outcomes it comes from shuffling the arms within each task.",
  ],
  [
    "pass^k",
    /pass\^(?:k|\d+)/,
    "The estimated chance that k attempts at one task all pass. pass^1 is the plain pass rate, and pass^3 is the chance of three passes in a row.",
  ],
  [
    "Surface",
    /surfaces?\b/,
    "A way in which docs reach an agent, such as web pages, Markdown, llms.txt, an OpenAPI file or an MCP server.",
  ],
  [
    "Token",
    /tokens\b/,
    "The unit in which a model's reading and writing is counted and billed. A word is one or two.",
  ],
  [
    "Undetermined",
    /undetermined\b/,
    "No check or reviewer has decided whether it passed. It is counted both as a pass and as a failure, which makes a figure a range.",
  ],
  [
    "Void",
    /voids?\b/,
    "An attempt that a fault outside the agent ended, such as an outage. It is not scored, and another takes its place.",
  ],
];

const ANY_TERM = new RegExp(
  `(?<![\\w/.&#-])(?:${TERMS.map(([, spelling]) => `(${spelling.source})`).join("|")})(?![/_-]|\\.\\w)`,
  "gi",
);
/** A button cannot stand in a link or in another control, and code and quotations are not pdesk's words. */
const LEFT_ALONE = "a, button, summary, code, pre, blockquote, q, h1, title, style, [role=img]";
/** A reader may begin at any of these, by a link or by unfolding it. */
const FRESH_START = "main > section, .fold, .view";

/** Makes a button of each term where it first stands in a part of the page. It opens the term's meaning, with no script. */
export function withTermsExplained(html: string): string {
  const used = new Set<number>();
  let seen = new Set<number>();
  let depth = 0;
  let held = "";
  const explained = (word: string, ...groups: unknown[]): string => {
    const term = groups.findIndex((group) => group !== undefined);
    if (seen.has(term)) return word;
    seen.add(term);
    used.add(term);
    return `<button type="button" class="term" popovertarget="term-${term}">${word}</button>`;
  };
  const marked = new HTMLRewriter()
    .on(FRESH_START, {
      element() {
        seen = new Set();
      },
    })
    .on(LEFT_ALONE, {
      element(element) {
        depth++;
        element.onEndTag(() => void depth--);
      },
    })
    .on("main", {
      text(chunk) {
        if (depth > 0) return;
        held += chunk.text;
        chunk.replace(chunk.lastInTextNode ? held.replace(ANY_TERM, explained) : "", { html: true });
        if (chunk.lastInTextNode) held = "";
      },
    })
    .transform(html);
  return withMeanings(marked, used);
}

/** Stands for the list of the terms that the page turns out to use. */
export function TermList(): JSX.Element {
  return <dl class="terms" />;
}

/** What the buttons open, and the same as a list, which can be printed. */
function withMeanings(html: string, used: ReadonlySet<number>): string {
  const terms = TERMS.flatMap(([name, , meaning], at) => (used.has(at) ? { name, meaning, at } : []));
  const notes = terms.map(({ name, meaning, at }) => (
    <p popover="auto" id={`term-${at}`}>
      <strong>{name}.</strong> {meaning}
    </p>
  ));
  const entries = terms.map(({ name, meaning }) => (
    <div>
      <dt>{name}</dt>
      <dd>{meaning}</dd>
    </div>
  ));
  return html
    .replace(String(<TermList />), () => String(<dl class="terms">{entries}</dl>))
    .replace("</main>", () => `${notes.join("")}</main>`);
}
