import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { fileChunks } from "../../../system/text/file-chunks.ts";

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
  let decoder: TextDecoder | undefined;
  let [rest, line, first] = ["", 1, true];
  let uncollected = 0;
  for (const chunk of fileChunks(file)) {
    uncollected += chunk.length;
    if (uncollected > COLLECT_EVERY) {
      Bun.gc(true);
      uncollected = 0;
    }
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8");
    const parts = decoder.decode(chunk, { stream: true }).split("\n");
    parts[0] = rest + parts[0];
    rest = parts.pop() ?? "";
    for (const text of parts) {
      yield { text, line: line++, first, last: true };
      first = true;
    }
    if (rest.length > PIECE) {
      yield { text: rest, line, first, last: false };
      [rest, first] = ["", false];
    }
  }
  if (rest !== "" || !first) yield { text: rest, line, first, last: true };
}
