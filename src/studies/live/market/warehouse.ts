import { type PdeskError, usageError } from "../../../system/error.ts";
import { count } from "../../../system/text/plural.ts";
import { companyDomain } from "./identity.ts";
import { orderOf, readDate } from "./record-dates.ts";
import { type Row, readTable } from "./warehouse-table.ts";

export interface CompanyRecord {
  id: string;
  company: { name: string; domain: string | null; geography: string | null };
  url: string | null;
  title: string;
  date: string | null;
  /** One text: the signal, then the columns that pdesk does not know. */
  excerpts: string[];
}

/** The user's own records. */
export interface Warehouse {
  records: CompanyRecord[];
  warnings: string[];
}

export function readWarehouse(text: string, file: string): Warehouse {
  const refuse = (line: number, problem: string, remedy: string): PdeskError =>
    usageError("bad_warehouse", `${file}, line ${line}: ${problem}.`, remedy);
  const rows = readTable(text, refuse);
  const named = rows.filter(({ known }) => known.name);
  const order = orderOf(named.map(({ known }) => known.date ?? ""));
  const lines = new Map<string, number>();

  const recordOf = ({ line, known, others }: Row, index: number): CompanyRecord => {
    const { name = "", id = `row_${index + 1}`, domain, geography = null, signal, date, url } = known;
    if (lines.has(id))
      throw refuse(line, `the id "${id}" is also that of line ${lines.get(id)}`, "Give each row its own id.");
    lines.set(id, line);
    const read = date === undefined ? { day: null } : readDate(date, order);
    if ("problem" in read) throw refuse(line, `"${date}" ${read.problem}`, "Write dates as YYYY-MM-DD.");
    return {
      id,
      company: { name, domain: companyDomain(domain), geography },
      url: url && /^https?:\/\//i.test(url) ? url : null,
      title: name,
      date: read.day,
      excerpts: [[signal ?? [], others].flat().join("; ")].filter(Boolean),
    };
  };
  const nameless = rows.filter(({ known }) => !known.name);
  const left = `${count(nameless.length, "row")} with no company left out, the first at line ${nameless[0]?.line}`;
  return { records: named.map(recordOf), warnings: nameless.length > 0 ? [`${file}: ${left}.`] : [] };
}
