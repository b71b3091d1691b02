import { type PlacedText, placed } from "./placed-text.ts";

const GAP = /[{}<>…]|\.\.\.|\$[\w(]|%[sd]\b/;
const STAND_IN =
  /^:\w|^\[.*\]$|\*|^[A-Z][A-Z\d]*(?:[_-][A-Z\d]+)+$|(?:^|[^a-z])(?:your|my)[_-]|x{3}|^(?:string|integer|number|boolean|object|array)$/;

/** What a variable stands for where its value is not on the page. */
export function unknownText(name: string, line: number): PlacedText {
  return placed(`\${${/^[\w.]{1,80}$/.test(name) ? name : ""}}`, line);
}

/** Whether part of a text is left out, as in `$ID`, `{id}`, `<id>` or `f3b8…`. */
export function hasGap(text: string): boolean {
  return GAP.test(text);
}

/** Whether a name or a value is for the reader to fill in: it has a gap, or is like `:id` or `YOUR_KEY`. */
export function isPlaceholder(text: string): boolean {
  return GAP.test(text) || STAND_IN.test(text);
}
