import { cpus, loadavg } from "node:os";

/** The work's result, or a `TimeoutError` after `ms`. For calls that have no limit of their own. */
export async function withTimeout<Result>(
  ms: number,
  work: Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const { promise: ended, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new DOMException(`No answer in ${ms} ms`, "TimeoutError")), ms);
  const abort = (): void => reject(signal?.reason);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  try {
    return await Promise.race([work, ended]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

export function isTimeout(error: unknown): boolean {
  return error instanceof Error && error.name === "TimeoutError";
}

/** For `catch`: a timeout gives undefined, and any other error is thrown on. */
export function ignoreTimeout(error: unknown): undefined {
  if (!isTimeout(error)) throw error;
}

/** Asks until the answer is truthy, and gives it. Undefined if an answer asked for after `ms` still is not. */
export async function eventually<Answer>(
  ms: number,
  ask: () => Answer | Promise<Answer>,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  const deadline = performance.now() + ms;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, 200)) {
    signal?.throwIfAborted();
    const last = performance.now() >= deadline;
    const answer = await ask();
    if (answer) return answer;
    if (last) return undefined;
    await Bun.sleep(Math.min(pause, Math.max(0, deadline - performance.now())));
  }
}

const SLOWEST_FAIR_ROUND_MS = 300;
const FAIR_LOAD_A_CORE = 2.5;
const MOST_STRETCH = 6;

/**
 * As `eventually`, for a question put to the browser. Where asking is slow, or programs queue for the
 * processors, the app is starved too, and that time is not held against it. The wait grows sixfold at most.
 */
export async function patiently(
  ms: number,
  ask: () => Promise<unknown>,
  signal?: AbortSignal,
): Promise<boolean> {
  const crowding = Math.max(1, (loadavg()[0] ?? 0) / (cpus().length * FAIR_LOAD_A_CORE));
  let [charged, last] = [0, performance.now()];
  const answer = await eventually(
    ms * MOST_STRETCH,
    async () => {
      const over = charged >= ms;
      if (await ask()) return "yes";
      charged += Math.min(performance.now() - last, SLOWEST_FAIR_ROUND_MS) / crowding;
      last = performance.now();
      return over && "no";
    },
    signal,
  );
  return answer === "yes";
}
