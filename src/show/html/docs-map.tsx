import type { JSX } from "hono/jsx/jsx-runtime";
import type { DocsMap, MapRow } from "../../score/experiment/docs-map.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { publishable } from "./publishable.ts";
import { Table } from "./tables.tsx";

const OPEN_ROWS = 12;
const MOST_ROWS = 2000;
const MOST_UNREAD = 10_000;
const MOST_FOLDERS = 40;
const IN_ORDER = new Intl.Collator("en", { numeric: true });

export function DocsMapView({ map: whole }: { map: DocsMap }): JSX.Element {
  const { arms, read, others, deadEnds, unread } = whole;
  const names = publishable(arms);
  const rows = (first: string, all: readonly MapRow[], colour: string): JSX.Element => (
    <UseRows first={first} rows={all} arms={names} colour={colour} />
  );
  return (
    <>
      <p class="lead">
        The logs show {count(read.length, "page")} opened
        {unread?.length ? ` and ${grouped(unread.length)} unopened` : ""}. A page counts when the server sent
        it to the agent, in any format.
      </p>
      {read.length > 0 && rows("Page", read, "blue")}
      <h3>{unreadTitle(whole)}</h3>
      <Unread map={whole} />
      <h3>Dead ends</h3>
      {deadEnds.length > 0 ? (
        rows("Asked for, and not there", deadEnds, "amber")
      ) : (
        <p class="note">The logs show none.</p>
      )}
      {others.length > 0 && <h3>Indexes, searches and other requests</h3>}
      {others.length > 0 && rows("Request", others, "violet")}
    </>
  );
}

interface UseRowsProps {
  first: string;
  rows: readonly MapRow[];
  arms: DocsMap["arms"];
  colour: string;
}

function UseRows({ first, rows, arms, colour }: UseRowsProps): JSX.Element {
  const shown = publishable(rows.slice(0, MOST_ROWS));
  const table = (some: readonly MapRow[]): JSX.Element => (
    <Table class="uses" head={[first, ...arms.map(({ name }) => name)]}>
      {some.map(({ path, source, format, uses }) => (
        <tr>
          <th scope="row">
            <code>{path}</code>
            {source && <small>{source}</small>}
            {format && <small>as {format}</small>}
          </th>
          {uses.map((use, at) => {
            const of = arms[at]?.trials ?? 0;
            if (!use?.trials) return <td class="quiet">{use ? "0" : "not served"}</td>;
            return (
              <td>
                {grouped(use.trials)} of {count(of, "attempt")}
                <span class="meter">
                  <i class={colour} style={`width:${((100 * use.trials) / of).toFixed(1)}%`} />
                </span>
                <small>{use.times === 1 ? "once" : `${grouped(use.times)} times`}</small>
              </td>
            );
          })}
        </tr>
      ))}
    </Table>
  );
  return (
    <>
      {table(shown.slice(0, OPEN_ROWS))}
      {rows.length > OPEN_ROWS && (
        <details>
          <summary>{grouped(rows.length - OPEN_ROWS)} more</summary>
          {table(shown.slice(OPEN_ROWS))}
          {rows.length > MOST_ROWS && <p class="note">The first {grouped(MOST_ROWS)} are listed.</p>}
        </details>
      )}
    </>
  );
}

/** "Never" is said only where every log is whole, and no trial had all the pages in one file. */
function unreadTitle({ unread, unsure, arms }: DocsMap): string {
  if (!unread) return "Pages that were not read";
  if (unsure > 0) return "Not read, as far as the logs show";
  const hadSome = arms.some(({ fullText }) => fullText > 0) || unread.some(({ quoted }) => quoted);
  return hadSome ? "Never opened by themselves" : "Never read";
}

function Unread({ map: { unread, unlisted, unsure, arms } }: { map: DocsMap }): JSX.Element {
  if (!unread) return <p class="note">Not known, as no attempt records which pages the docs had.</p>;
  const fullText = arms.reduce((sum, arm) => sum + arm.fullText, 0);
  const notes = [
    unread.length === 0 && "None. Every listed page was read.",
    unread.length > 0 &&
      fullText > 0 &&
      `${count(fullText, "attempt")} fetched llms-full.txt, which holds every page in one file.`,
    unlisted > 0 &&
      `For ${count(unlisted, "attempt")} the list of pages is not known, so there may be more than these.`,
    unsure > 0 && `For ${count(unsure, "attempt")} the log is not whole, so what else was read is not known.`,
    unread.length > MOST_UNREAD && `The first ${grouped(MOST_UNREAD)} are listed.`,
  ];
  const pages = publishable(unread.slice(0, MOST_UNREAD)).sort((a, b) => IN_ORDER.compare(a.path, b.path));
  const list = (some: typeof pages): JSX.Element => (
    <ul class="paths">
      {some.map(({ path, quoted }) => (
        <li>
          <code>{path}</code>
          {quoted && <small>quoted by a search</small>}
        </li>
      ))}
    </ul>
  );
  return (
    <>
      {notes.map((note) => note && <p class="note">{note}</p>)}
      {pages.length > 2 * OPEN_ROWS ? (
        <div class="folders">
          {Array.from(byFolder(pages), ([folder, own]) => (
            <details class="folder">
              <summary>
                <code>{folder}</code> <span class="quiet">{count(own.length, "page")}</span>
              </summary>
              {list(own)}
            </details>
          ))}
        </div>
      ) : (
        pages.length > 0 && list(pages)
      )}
    </>
  );
}

/** By the deepest level of folders that still makes a short list. */
function byFolder<Page extends { path: string }>(pages: readonly Page[]): Map<string, Page[]> {
  const at = (depth: number): Map<string, Page[]> =>
    Map.groupBy(
      pages,
      ({ path }) =>
        `${path
          .split("/")
          .slice(0, -1)
          .slice(0, depth + 1)
          .join("/")}/`,
    );
  return [4, 3, 2, 1].map(at).find(({ size }) => size <= MOST_FOLDERS) ?? at(0);
}
