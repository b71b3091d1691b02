import { type PdeskError, usageError } from "../error.ts";
import { type KeyPath, TOO_DEEP } from "../json.ts";
import { lineAt, requireUtf8 } from "./text-file.ts";

/** A document as data, which still knows where each value was written. */
export interface PlacedData {
  data: unknown;
  /** The file's name, with the line of the value, or of the nearest one around it that is there. */
  placeOf(key: KeyPath): string;
}

export interface Reading {
  data: unknown;
  offsetOf(key: KeyPath): number | undefined;
}

export type Refuse = (problem: string, remedy: string, offset?: number) => PdeskError;

/** Reads a file that a person wrote, so that each error, of this `code`, has its line. */
export function readPlaced(
  text: string,
  file: string,
  code: string,
  read: (text: string, refuse: Refuse) => Reading,
): PlacedData {
  requireUtf8(text, file, code);
  const at = (offset?: number): string =>
    offset === undefined ? file : `${file}, line ${lineAt(text, offset)}`;
  const { data, offsetOf } = read(text, (problem, remedy, offset) =>
    usageError(code, `${at(offset)}: ${problem}.`, remedy),
  );
  const nearest = (key: KeyPath): number | undefined =>
    key.length === 0 ? undefined : (offsetOf(key) ?? nearest(key.slice(0, -1)));
  return { data, placeOf: (key) => at(nearest(key)) };
}

export function tooDeep(refuse: Refuse, offset?: number): PdeskError {
  return refuse(TOO_DEEP, "Look for a bracket that is not closed.", offset);
}
