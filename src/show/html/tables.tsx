import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { JudgedOutcome } from "../../record/formats/score.ts";
import { COLUMNS, SOURCE_NAMES } from "../measures.ts";
import { labelOf, NOT_AVAILABLE } from "../score-cells.ts";
import type { ScoreRow } from "../score-result.ts";
import { outcomeTable } from "../score-sections.ts";
import type { Section } from "../section.ts";
import type { Cell } from "../table.ts";

/** Around a table that may be wider than the screen. It then says so, and the arrow keys move it. */
export function Scroll({ children }: { children: Child }): JSX.Element {
  return (
    <div class="scroll" tabindex={0}>
      {children}
    </div>
  );
}

export function Table({
  head,
  class: name,
  children,
}: {
  head: string[];
  class?: string;
  children: JSX.Element[];
}): JSX.Element {
  return (
    <Scroll>
      <table class={name} style={`--columns:${head.length - 1}`}>
        <thead>
          <tr>{head.map((title) => (title ? <th scope="col">{title}</th> : <td />))}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scroll>
  );
}

export function ScoreTable({ rows }: { rows: readonly ScoreRow[] }): JSX.Element {
  return (
    <Table class="score" head={["Trial", ...COLUMNS.map(({ title }) => title)]}>
      {rows.map((row) => (
        <tr>
          <th scope="row">
            {labelOf(row, rows)}
            {row.mode && <small>mode {row.mode}</small>}
          </th>
          {COLUMNS.map((column) => {
            const [figure, ...more] = column.cell(row);
            const source = row.sources[column.key];
            return (
              <td class={column.key}>
                <span class={source ? "figure" : "quiet"}>{figure}</span>
                {more.map((line) => (
                  <small>{line}</small>
                ))}
                {source && <small class="source">{SOURCE_NAMES[source]}</small>}
              </td>
            );
          })}
        </tr>
      ))}
    </Table>
  );
}

/** A cell's later lines qualify its first. */
function lines(cell: Cell): Child {
  return [cell].flat().map((line, index) => (index === 0 ? line : <small>{line}</small>));
}

export function SectionTable({ section: { table } }: { section: Section }): JSX.Element {
  return (
    <Table head={table?.head ?? []}>
      {(table?.rows ?? []).map(([name, ...cells]) => (
        <tr>
          <th scope="row">{lines(name ?? "")}</th>
          {cells.map((cell) => (
            <td>{lines(cell)}</td>
          ))}
        </tr>
      ))}
    </Table>
  );
}

export function Status({ status }: { status: string }): JSX.Element {
  return <span class={`status ${status}`}>{status.replace("_", " ")}</span>;
}

export function OutcomesTable({ rows }: { rows: readonly ScoreRow[] }): JSX.Element {
  const { head, lines } = outcomeTable(rows);
  const cell = (outcome: JudgedOutcome | undefined): JSX.Element => (
    <td>
      {outcome ? <Status status={outcome.status} /> : <span class="quiet">{NOT_AVAILABLE}</span>}
      {outcome && (
        <small>
          {outcome.judge ? `By ${outcome.judge}. ${outcome.note}` : `Not judged. ${outcome.note}`}
        </small>
      )}
    </td>
  );
  return (
    <Table class="outcomes" head={head}>
      {lines.map(({ name, cells }) => (
        <tr>
          <th scope="row">{name}</th>
          {cells.map(cell)}
        </tr>
      ))}
    </Table>
  );
}
