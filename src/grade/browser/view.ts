/** Offsets into a view's text. */
export type TextSpan = readonly [start: number, end: number];

export type ControlRole =
  | "button"
  | "link"
  | "tab"
  | "disclosure"
  /** Has no role, but a pointer cursor or a click handler. */
  | "clickable"
  | "textbox"
  | "select"
  | "checkbox"
  | "radio";

export interface Control {
  frame: number;
  /** Its place among the frame's controls when the view was taken. */
  index: number;
  role: ControlRole;
  /** The accessible name. */
  name: string;
  /** What else tells its purpose: placeholder, id, the text before it. */
  hint: string;
  /** The heading of its table column. */
  column: string;
  /** The text of the heading above it. */
  section: string;
  type: string;
  value: string;
  href: string;
  options: string[];
  /** For a radio button, the name that it shares with its alternatives. */
  group: string;
  /** Checked, selected or expanded. */
  on: boolean;
  /** Only a button is listed while it is disabled, since it may be waiting for its fields. */
  disabled: boolean;
  required: boolean;
  /** The indexes of the buttons that would send this field. */
  senders: number[];
  /** Its own text, then that of each element around it. */
  around: TextSpan[];
}

export interface Cell {
  /** The heading of its column, or the label before it in a card. Empty where it has neither. */
  heading: string;
  text: string;
}

/** A line of a table or a grid, an item of a list, or a card. One may lie within another. */
export interface Row {
  span: TextSpan;
  cells: Cell[];
  /** The same for the rows of one table or list. */
  list: number;
  /** The caption of that, or the nearest heading above it. */
  title: string;
  /** The classes and styles in it, for telling whether it looks like another. */
  look: string;
}

/** What a person could see and use at one moment. */
export interface View {
  at: number;
  url: string;
  /** A line for each block or table row. */
  text: string;
  /** The text of each block. */
  blocks: TextSpan[];
  rows: Row[];
  /** With a modal dialog open, only those inside it.  */
  controls: Control[];
  modal: boolean;
}

export type FrameView = Pick<View, "text" | "blocks" | "rows" | "modal"> & {
  controls: Omit<Control, "frame">[];
};

/** How a page could come to change with nobody touching it. */
export interface Pulse {
  /** The delays of its running timers and of its own reload, in milliseconds. */
  timers: number[];
  /** When a person last clicked or typed in it. */
  touchedAt: number;
}

/** Stands for a picture that has no name. */
export const PICTURE = "\ufffc";

export function isField({ role }: Control): boolean {
  return role === "textbox" || role === "select" || role === "checkbox" || role === "radio";
}

export function mentions(text: string, mark: string): boolean {
  return text.toLowerCase().includes(mark.toLowerCase());
}

/** A view's text without the names of its buttons, tabs and links, which say what could be and not what is. */
export function proseOf({ text, controls }: View): string {
  return controls
    .filter(({ role, name }) => /^(button|tab|link)$/.test(role) && name.length < 40)
    .flatMap(({ around }) => around.slice(0, 1))
    .reduce((rest, [start, end]) => rest.slice(0, start) + " ".repeat(end - start) + rest.slice(end), text);
}

/** The texts that surround a control, nearest first. */
export function surroundings(view: View, control: Control): string[] {
  const own = `${control.name} ${control.href}`;
  return [own, control.column, ...control.around.map((span) => view.text.slice(...span))];
}

/** The marks in the nearest surrounding that has any, and how long that text is. */
export function nearestMarks(
  view: View,
  control: Control,
  marks: readonly string[],
): { found: string[]; length: number } {
  for (const text of surroundings(view, control)) {
    const found = marks.filter((mark) => mentions(text, mark));
    if (found.length > 0) return { found, length: text.length };
  }
  return { found: [], length: 0 };
}

/** Names a control across redraws, in which numbers and times may change. */
export function keyOf(view: View, control: Control): string {
  const shape = ({ role, name, href, section }: Control): string =>
    `${role} ${href} ${`${name} ${role === "button" ? section : ""}`.replace(/\d+/g, "0")}`;
  const own = shape(control);
  const twins = view.controls.filter((other) => other.role === control.role && shape(other) === own);
  return `${own} #${twins.indexOf(control)}`;
}

/** The share of the first view's lines that the second has too. */
export function likeness(first: View, second: View): number {
  const lines = new Set(first.text.split("\n"));
  return lines.intersection(new Set(second.text.split("\n"))).size / lines.size;
}
