import type { Cell, Row, TextSpan } from "../view.ts";
import type { PageReading } from "./read-page.ts";

/** Runs in the page, so it can use nothing from outside its own body. Gives the rows of its tables and lists. */
export function readRows({ text, spans }: PageReading): Row[] {
  const HEADING = "h1, h2, h3, h4, h5, h6, legend, summary, caption, figcaption, [role=heading]";
  const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
  const TABLE = "table, [role=table], [role=grid], [role=treegrid]";
  const NO_ROW = `${HEADING}, ${CELL}, ${TABLE}, thead, tbody, tfoot, dt, dd, label, select, nav, nav *, main, body`;
  const LIST = `${TABLE}, :is(ul, ol):not(nav *, [role=tablist])`;
  const LONGEST_ROW = 700;
  const LONGEST_TITLE = 80;
  const LONGEST_INTRODUCTION = 200;
  const rows: Row[] = [];
  const lists = new Map<Element, { list: number; title: string }>();
  const taken = new Set<Element>();
  const placed = new Set<Element>();

  const spanOf = (element: Element): TextSpan => spans.get(element) ?? [0, 0];
  const tidy = (span: TextSpan): string =>
    text
      .slice(...span)
      .replace(/^[\s|]+|[\s|]+$/g, "")
      .replace(/\s+/g, " ");
  const textOf = (element: Element): string => tidy(spanOf(element));
  const partsOf = (element: Element): Element[] =>
    [...(element.shadowRoot ?? element).children].filter((child) => spans.has(child));
  const parentOf = (element: Element): Element | null =>
    element.parentElement ?? (element.parentNode instanceof ShadowRoot ? element.parentNode.host : null);
  const classOf = (element: Element): string => element.getAttribute("class") ?? "";
  const isBold = (element: Element): boolean => Number(getComputedStyle(element).fontWeight) >= 600;
  const isInline = (element: Element): boolean => getComputedStyle(element).display === "inline";

  /** The heading that an element is or begins with. */
  function headingIn(element: Element): string | undefined {
    if (element.matches(HEADING)) return textOf(element);
    if (element.matches("nav, [role=tablist]")) return undefined;
    const inner = [...element.querySelectorAll(HEADING)].filter((each) => spans.has(each));
    if (inner.length > 0) return inner.map(textOf).join(", ");
    const isNamed = /title|head/i.test(classOf(element)) || (isBold(element) && !/\d/.test(textOf(element)));
    const isPlain = !element.matches("a, button") && !element.querySelector("a, button, input, select");
    return isNamed && isPlain && textOf(element).length <= LONGEST_TITLE ? textOf(element) : undefined;
  }

  function titleOf(first: Element): string {
    for (let box: Element | null = first; box; box = parentOf(box)) {
      for (let other = box.previousElementSibling; other; other = other.previousElementSibling) {
        if (!spans.has(other) || taken.has(other)) continue;
        // What stands before a box of the same kind belongs to that one.
        if (box !== first && other.tagName === box.tagName && other.querySelector(HEADING))
          if (other.matches("section, details, fieldset") || classOf(other) === classOf(box)) return "";
        if (other.matches(LIST) || [...other.querySelectorAll(LIST)].some((each) => spans.has(each)))
          return "";
        if (box === first && placed.has(other)) return "";
        const found = headingIn(other);
        if (found) return found;
        if (textOf(other).length > LONGEST_INTRODUCTION && !other.matches("p, form")) return "";
      }
    }
    return "";
  }

  function add(holder: Element, first: Element, span: TextSpan, cells: Cell[]): void {
    if (tidy(span) === "") return;
    const list = lists.get(holder) ?? { list: rows.length, title: titleOf(first) };
    lists.set(holder, list);
    const styled =
      first === holder ? [] : [first, ...first.querySelectorAll("[class], [style]")].slice(0, 30);
    const look = styled.map((each) => `${classOf(each)} ${each.getAttribute("style") ?? ""}`).join(" ");
    placed.add(first);
    rows.push({ ...list, span, cells, look });
  }

  const cellOf = (element: Element, heading = ""): Cell => ({
    heading: heading || (element.getAttribute("data-label") ?? ""),
    text: textOf(element),
  });

  /** Each line's cells by column, with a cell that spans several in each of its places. */
  function gridOf(lines: Element[]): Element[][] {
    const grid: Element[][] = lines.map(() => []);
    for (const [y, line] of lines.entries()) {
      const cells = [...line.querySelectorAll(CELL)].filter(
        (cell) => spans.has(cell) && cell.closest("tr, [role=row]") === line,
      );
      let x = 0;
      for (const cell of cells) {
        while (grid[y]?.[x]) x++;
        const { colSpan = 1, rowSpan = 1 } = cell as Partial<HTMLTableCellElement>;
        for (const below of grid.slice(y, y + Math.max(1, rowSpan)))
          for (let at = x; at < x + colSpan; at++) below[at] = cell;
        x += colSpan;
      }
    }
    return grid;
  }

  function readTable(table: Element): void {
    const lines = [...table.querySelectorAll("tr, [role=row]")].filter(
      (line) => spans.has(line) && line.closest(TABLE) === table,
    );
    const grid = gridOf(lines);
    let heads: Element[][] = [];
    let [wasHead, holder] = [false, table];
    for (const [y, line] of lines.entries()) {
      const cells = grid[y] ?? [];
      const own = [...new Set(cells)].filter(Boolean);
      const isLabel = (cell: Element): boolean => cell.matches("th, [role=columnheader]");
      const isHead =
        line.closest("thead") !== null ||
        (own.some(isLabel) && own.every((cell) => isLabel(cell) || textOf(cell) === ""));
      const isAcross = own.length === 1 && cells.length > 1;
      const isDivider = isAcross && (isHead || /group|head|sect/i.test(classOf(line)) || own.every(isBold));
      if (isDivider) {
        // A heading across the whole table begins a list of its own.
        holder = line;
        lists.set(line, { list: rows.length, title: textOf(line) });
      } else if (isHead) heads = wasHead ? [...heads, cells] : [cells];
      wasHead = isHead;
      taken.add(line);
      if (isHead || isDivider) continue;
      const headingAt = (cell: Element, at: number): string => {
        const before = own[at - 1];
        if (heads.length === 0) return before && isLabel(before) ? textOf(before) : "";
        if (isAcross) return "";
        const above = new Set(heads.flatMap((head) => head[cells.indexOf(cell)] ?? []));
        return [...above].map(textOf).join(" ").trim();
      };
      const read = own.map((cell, at) => cellOf(cell, headingAt(cell, at)));
      add(holder, line, spanOf(line), read);
    }
  }

  /** A card's pieces of text. Each has for its heading the label that stands before it. */
  function piecesOf(element: Element): Cell[] {
    const [start, end] = spanOf(element);
    const pieces: { cells: Cell[]; isLabel: boolean }[] = [];
    const addWords = (span: TextSpan): void => {
      for (const words of tidy(span).split(/ [·•|] ?|^[·•] ?/)) {
        const [, heading = "", value = words] = /^(\p{L}[\p{L} ]{0,30}): (.+)/u.exec(words) ?? [];
        if (value !== "") pieces.push({ cells: [{ heading, text: value }], isLabel: value.endsWith(":") });
      }
    };
    let from = start;
    for (const part of partsOf(element)) {
      addWords([from, spanOf(part)[0]]);
      const cells = piecesOf(part);
      const isLabel = part.matches("dt") || /label|\bkey\b/i.test(classOf(part)) || /:$/.test(textOf(part));
      if (cells.length > 0) pieces.push({ cells, isLabel: isLabel && cells.length === 1 });
      from = spanOf(part)[1];
    }
    addWords([from, end]);
    const isPair = pieces.length === 2 && pieces.every(({ cells }) => cells.length === 1);
    return pieces.flatMap(({ cells }, at) => {
      const before = pieces[at - 1];
      const words = before?.cells.at(-1)?.text ?? "";
      const isLabelled = before?.isLabel || (isPair && /^\D{1,20}$/.test(words));
      const label = element.getAttribute("data-label") ?? (isLabelled ? words.replace(/ ?:$/, "") : "");
      return cells.map((cell) => ({ ...cell, heading: cell.heading || label }));
    });
  }

  /** Whether these stand side by side and read as the headings of columns. */
  function areHeadings(cells: Element[], line?: Element): boolean {
    const [a, b] = cells.map((cell) => cell.getBoundingClientRect());
    if (!a || !b || b.left < a.right - 1 || cells.some((cell) => /\d/.test(textOf(cell)))) return false;
    const isNamed = (each: Element): boolean => /head|hdr|\bth\b/i.test(classOf(each));
    const worded = cells.filter((cell) => textOf(cell) !== "");
    return (line !== undefined && isNamed(line)) || worded.every((cell) => isNamed(cell) || isBold(cell));
  }

  /** A CSS grid whose cells have no element for a row. */
  function readFlatGrid(box: Element, parts: Element[]): boolean {
    const { display, gridTemplateColumns } = getComputedStyle(box);
    const width = display.endsWith("grid") ? gridTemplateColumns.split(" ").length : 0;
    const heads = parts.slice(0, width);
    const isTable = width > 1 && parts.length > width && parts.length % width === 0 && areHeadings(heads);
    if (!isTable || heads.some((head) => piecesOf(head).length > 1)) return false;
    for (let at = width; at < parts.length; at += width) {
      const line = parts.slice(at, at + width);
      const cells = line.map((cell, x) => cellOf(cell, textOf(heads[x] ?? cell)));
      add(box, box, [spanOf(line[0] ?? box)[0], spanOf(line.at(-1) ?? box)[1]], cells);
    }
    return true;
  }

  function readCards(box: Element, parts: Element[]): void {
    const shapeOf = (part: Element): string => `${part.tagName} ${part.classList[0] ?? ""}`;
    const counts = new Map<string, number>();
    for (const shape of parts.map(shapeOf)) counts.set(shape, (counts.get(shape) ?? 0) + 1);
    const cards = parts.filter((part) => {
      const { length } = textOf(part);
      if (length === 0 || length > LONGEST_ROW || part.matches(NO_ROW) || isInline(part)) return false;
      if (textOf(part.querySelector("h1, h2") ?? box) === textOf(part) && parts.length > 1) return false;
      if (part.matches("li, article, [role=listitem], [role=option]")) return true;
      return (counts.get(shapeOf(part)) ?? 0) > 1 || /(card|row|item)(\s|$)/i.test(classOf(part));
    });
    const [first] = cards;
    if (!first) return;
    const head = [first, first.previousElementSibling, box.previousElementSibling].find(
      (line) =>
        line &&
        partsOf(line).length === partsOf(cards.at(-1) ?? first).length &&
        line !== cards.at(-1) &&
        areHeadings(partsOf(line), line),
    );
    const heads = head ? partsOf(head).map(textOf) : [];
    if (head) taken.add(head);
    let holder = box;
    for (const part of parts) {
      // Cards that share a box are still two lists where words stand between them.
      if (part !== head && !cards.includes(part) && textOf(part) !== "") holder = part;
      if (part === head || !cards.includes(part)) continue;
      const own = partsOf(part);
      const isLine = head && own.length === heads.length;
      add(holder, part, spanOf(part), isLine ? own.map((cell, x) => cellOf(cell, heads[x])) : piecesOf(part));
    }
  }

  for (const element of spans.keys()) {
    const parts = partsOf(element);
    if (element.matches(TABLE)) readTable(element);
    else if (parts.length > 0 && !element.matches("tr, [role=row], thead, tbody, tfoot, [role=rowgroup]"))
      if (!readFlatGrid(element, parts)) readCards(element, parts);
  }
  return rows;
}
