import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { count, grouped } from "../../system/text/plural.ts";
import { Attempt } from "./attempt/attempt.tsx";
import { embedded, type PictureLink } from "./attempt/checks.tsx";
import { type Learnt, withoutLearnt } from "./attempt/cleaner.ts";
import { readAttemptView } from "./attempt/read-view.ts";
import { htmlDocument } from "./document.tsx";
import { Frame, type Links, Overview, type Page, View } from "./frame.tsx";
import { CellView, type ViewLink } from "./grid.tsx";
import { byWorth, type GridCell, hasView, type ListedAttempt, onlyQuoted } from "./listed-attempts.ts";
import pageStyle from "./page.css" with { type: "text" };
import { publishable } from "./publishable.ts";
import { withTermsExplained } from "./terms.tsx";

/** What one file holds of attempts, so that it can still be mailed and opens at once. */
export const FILE_LIMITS = { megabytes: 20, attempts: 50 };
export const INDEX = "index.html";
export const ATTEMPTS_FOLDER = "attempts";

/** One file, with as many of the attempts as its limits allow. Those that it only quotes are read for their secrets. */
export async function asOneFile(page: Page): Promise<{ html: string; shown: number; of: number }> {
  const wanted = byWorth(page.grid.attempts.filter(hasView), page.findings);
  const views = new Map<ListedAttempt, string>();
  const limit = FILE_LIMITS.megabytes * 1e6;
  const learnt: Learnt[] = [];
  let size = 0;
  for (const attempt of wanted.slice(0, FILE_LIMITS.attempts)) {
    const body = await attemptBody(attempt, embedded, learnt);
    const view = String(attemptView(attempt, "", body));
    const own = Buffer.byteLength(view);
    if (own > limit) continue;
    size += own;
    if (size > limit) break;
    views.set(attempt, view);
  }
  for (const { name, judged } of onlyQuoted(wanted, new Set(views.keys()), page.findings))
    await readAttemptView({ name, judged, onLearnt: (more) => learnt.push(more) });
  const shortfall = views.size < wanted.length && (
    <p class="note">
      To stay small, this file lets you open {grouped(views.size)} of the {count(wanted.length, "attempt")}.
      The others have only their result and figures. Failures, and attempts that show a finding, were chosen
      first. To open them all, write a folder with <code>--html report/</code>.
    </p>
  );
  const view: ViewLink = (attempt) => (views.has(attempt) ? `#${attempt.id}` : undefined);
  const html = documentOf(page, page.title, [
    indexOf(page, view, shortfall, learnt),
    raw([...views.values()].join("")),
  ]);
  return { html, shown: views.size, of: wanted.length };
}

/** The pages of a folder, by their paths in it, one at a time and the index last. */
export async function* asFolder(
  page: Page,
  picture: PictureLink,
): AsyncGenerator<[path: string, html: string]> {
  const learnt: Learnt[] = [];
  for (const attempt of page.grid.attempts.filter(hasView)) {
    const body = await attemptBody(attempt, (png) => `../${picture(png)}`, learnt);
    const title = `${publishable(attempt.name)}: ${page.title}`;
    yield [
      pathOf(attempt),
      documentOf(page, title, attemptView(attempt, `../${INDEX}`, body), pathOf(attempt)),
    ];
  }
  const view: ViewLink = (attempt) => (hasView(attempt) ? pathOf(attempt) : undefined);
  yield [INDEX, documentOf(page, page.title, indexOf(page, view, null, learnt), INDEX)];
}

export function pathOf({ id }: ListedAttempt): string {
  return `${ATTEMPTS_FOLDER}/${id}.html`;
}

function documentOf({ method }: Page, title: string, content: Child, pathInFolder?: string): string {
  const body = <Frame method={method}>{content}</Frame>;
  return withTermsExplained(htmlDocument({ title, body, moreStyle: pageStyle, pathInFolder }));
}

function indexOf(page: Page, view: ViewLink, shortfall: Child, learnt: readonly Learnt[]): Child {
  const byName = Map.groupBy(page.grid.attempts, ({ name }) => publishable(name));
  const trial: Links["trial"] = (name) => {
    // Pooled runs give one name to several attempts.
    const [attempt, another] = byName.get(name) ?? [];
    return attempt && ((!another && view(attempt)) || `#${attempt.cell.id}`);
  };
  const cells = page.grid.rows.flatMap((row) => row.cells.flatMap((cell) => cell ?? []));
  const index = (
    <>
      <Overview page={page} links={{ view, trial, shortfall }} />
      {cells.map((cell) => (
        <View id={cell.id} title={cellTitle(cell)} trail={[["#attempts", "Report"]]}>
          <CellView cell={cell} link={view} />
          {cell.listed.some((attempt) => !view(attempt)) && shortfall}
        </View>
      ))}
    </>
  );
  return raw(withoutLearnt(String(index), learnt));
}

async function attemptBody(
  { id, name, judged, cell: { clock } }: ListedAttempt,
  picture: PictureLink,
  learnt: Learnt[],
): Promise<Child> {
  const view = await readAttemptView({ name, judged, clock, onLearnt: (more) => learnt.push(more) });
  return <Attempt {...{ view, id, picture }} />;
}

function attemptView({ id, name, cell }: ListedAttempt, index: string, body: Child): Child {
  const trail: [string, string][] = [
    [`${index}#attempts`, "Report"],
    [`${index}#${cell.id}`, cellTitle(cell)],
  ];
  return (
    <View id={id} title={publishable(name)} trail={trail}>
      {body}
    </View>
  );
}

function cellTitle({ task, side }: GridCell): string {
  return publishable(`Attempts at ${task} in ${side.name}`);
}
