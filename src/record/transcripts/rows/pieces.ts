import { fileChunks } from "../../../system/text/file-chunks.ts";
import { lineSplitter } from "../../../system/text/lines.ts";

const PIECE = 256 * 1024;
/** Left to itself, the collector lets dead text pile up in step with the size of the file. */
const COLLECT_EVERY = 16 * 1024 * 1024;

export interface Piece {
  text: string;
  line: number;
  first: boolean;
  last: boolean;
}

/** A file's lines, the long ones in several pieces, because a whole document may stand on one line. */
export function* linePieces(file: string): Generator<Piece> {
  const splitter = lineSplitter(PIECE);
  let [line, first] = [1, true];
  let uncollected = 0;
  for (const chunk of fileChunks(file)) {
    uncollected += chunk.length;
    if (uncollected > COLLECT_EVERY) {
      Bun.gc(true);
      uncollected = 0;
    }
    for (const text of splitter.split(chunk)) {
      yield { text, line: line++, first, last: true };
      first = true;
    }
    if (splitter.rest.length > PIECE) {
      yield { text: splitter.rest, line, first, last: false };
      [splitter.rest, first] = ["", false];
    }
  }
  if (splitter.rest !== "" || !first) yield { text: splitter.rest, line, first, last: true };
}
