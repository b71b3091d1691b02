import { createInterface } from "node:readline";
import { type GivenScore, parseUseful, parseUsefulness } from "../studies/live/scores.ts";
import { PdeskError } from "../system/error.ts";
import { tell } from "../system/log.ts";

export interface Scorer extends Disposable {
  /** Undefined where the person left without giving them. */
  marksFor(candidates: number): Promise<GivenScore | undefined>;
}

/** Listens from the start, so that a line typed before an answer is shown is dropped, and not taken for its score. */
export function terminalScorer(signal: AbortSignal): Scorer {
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  let take: ((line: string | undefined) => void) | undefined;
  let isClosed = false;
  lines.on("line", (line) => take?.(line));
  lines.on("close", () => {
    isClosed = true;
    take?.(undefined);
  });

  async function ask<Value>(prompt: string, parse: (line: string) => Value): Promise<Value | undefined> {
    while (!isClosed) {
      process.stderr.write(prompt);
      const line = await new Promise<string | undefined>((resolve) => {
        take = resolve;
      });
      try {
        if (line !== undefined) return parse(line);
      } catch (error) {
        if (!(error instanceof PdeskError)) throw error;
        tell(`${error.message} ${error.remedy}`);
      }
    }
    return undefined;
  }

  return {
    async marksFor(candidates) {
      const which = "Which candidates are useful? (1,3 or 1-4, all, none) ";
      const useful = candidates > 0 ? await ask(which, (line) => parseUseful(line, candidates)) : [];
      const usefulness = await ask("How useful is the answer? (1-10) ", parseUsefulness);
      const remark = await ask("A note? (Enter for none) ", (line) => line.trim());
      tell("");
      return useful && usefulness ? { useful, usefulness, note: remark || null } : undefined;
    },
    [Symbol.dispose]: () => lines.close(),
  };
}
