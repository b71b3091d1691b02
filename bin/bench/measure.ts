import { join } from "node:path";
import { freePort } from "../../src/system/http/listen.ts";
import { type Child, startChild } from "../../src/system/process/child.ts";

export const BINARY = join(import.meta.dir, "../../dist/pdesk");

export interface Figure {
  what: string;
  value: string;
  target?: string;
  met?: boolean;
}

/** Works in a folder of its own, which is removed afterwards. */
export type Bench = (folder: string) => Promise<Figure[]>;

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export async function repeat<Result>(
  times: number,
  work: (round: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let round = 0; round < times; round++) results.push(await work(round));
  return results;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function until(what: string, done: () => unknown): Promise<void> {
  const deadline = performance.now() + 120_000;
  while (!(await done())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await Bun.sleep(1);
  }
}

export interface Server extends Child {
  url: string;
  /** From the spawn to the first answer. */
  startMs: number;
}

/** Starts a server on a free loopback port, and asks for `path` until it answers. */
export async function startServer(
  argv: (port: string) => string[],
  cwd: string,
  path = "/",
): Promise<Server> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const began = performance.now();
  const child = startChild({ argv: argv(String(port)), cwd });
  await until(argv("PORT").join(" "), () => {
    if (Bun.peek.status(child.exited) !== "pending") throw new Error(child.lastLines().join("\n"));
    return fetch(url + path).then(
      (response) => response.bytes(),
      () => undefined,
    );
  });
  return { ...child, url, startMs: performance.now() - began };
}

export function startPdesk(args: readonly string[], cwd: string, binary = BINARY): Promise<Server> {
  return startServer((port) => [binary, "serve", ...args, "--port", port], cwd, "/docs/index");
}
