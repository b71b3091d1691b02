import { isObject, parseJson } from "../../../system/json.ts";
import { linePieces } from "./pieces.ts";
import { type Damage, type Row, rowsOf } from "./row.ts";
import { StreamedValue } from "./streamed-value.ts";

const OPENS_JSON = /^\s*(?:\{|\[\s*(?:\{|$))/;
const RECORD_DEBRIS = /\0|"[:,].*[}\]]\s*$/s;

/** The records of a file however it is laid out: a line each, indented, in an array, or in one document. */
export function* fileRows(file: string): Generator<Row | Damage> {
  let streamed: StreamedValue | undefined;
  let lost = false;
  let firstText = "";
  let lastFed = 0;

  function* abandon(value: StreamedValue): Generator<Row | Damage> {
    streamed = undefined;
    lost = value.sawString || /^\s*\{(?:"|$)/.test(firstText);
    const remains = value.remains();
    yield* remains;
    if (lost) yield { damagedLine: remains.length > 0 ? lastFed : value.line };
  }

  for (const { text, line, first, last } of linePieces(file)) {
    if (streamed && first && text.startsWith("{") && !streamed.betweenItems) yield* abandon(streamed);
    if (!streamed) {
      // After damage, the indented lines that follow are the rest of that record.
      if (!first || (lost && /^[\s\]}]/.test(text))) continue;
      const opens = OPENS_JSON.test(text);
      // Standard error may have left its unfinished line in front of a record.
      const start = opens ? 0 : text.indexOf('{"');
      const value = last && start !== -1 ? parseJson(text.slice(start)) : undefined;
      if (isObject(value) && !text.slice(0, start).includes('":')) {
        lost = false;
        yield* rowsOf(value, { file, line, step: null });
        continue;
      }
      if (!opens) {
        if (isDebris(text, last)) yield { damagedLine: line };
        continue;
      }
      streamed = new StreamedValue(file, line);
      firstText = text.slice(0, 80).trimEnd();
    }
    lastFed = line;
    yield* streamed.write(last ? `${text}\n` : text);
    if (streamed.broken) yield* abandon(streamed);
    else if (last && !streamed.open) [streamed, lost] = [undefined, false];
  }
  if (streamed) yield* abandon(streamed);
}

function isDebris(text: string, whole: boolean): boolean {
  return whole ? RECORD_DEBRIS.test(text.slice(-2000)) : text.includes('":');
}
