import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readLog } from "./log-reader.ts";

const event = fc.record({
  path: fc.oneof(fc.string({ unit: "grapheme" }), fc.constant('{"evt":"docs_request"}\\')),
  status: fc.constantFrom(200, 404),
});
const WRAPPERS = [
  (line) => line,
  (line) => `web | ${line}\r`,
  (line) => `noise\n${line}`,
  (line) => JSON.stringify({ logs: [{ message: [line] }] }, null, 4),
];

test("every event is read once, however the log is wrapped and cut into chunks", async () => {
  const entries = fc.array(fc.tuple(event, fc.constantFrom(...WRAPPERS)), { minLength: 1 });
  const property = fc.asyncProperty(entries, fc.integer({ min: 3, max: 400 }), async (list, size) => {
    const written = list.map(([fields]) => ({ evt: "docs_request", ...fields }));
    const bytes = Buffer.from(list.map(([, wrap], index) => wrap(JSON.stringify(written[index]))).join("\n"));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
    const read = [];
    const gaps = await readLog("t", chunks, (found) => read.push(found));
    expect([read, gaps]).toEqual([written, []]);
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
