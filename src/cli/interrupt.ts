import { EXIT, type ExitCode, environmentError, type PdeskError } from "../system/error.ts";

export interface Interrupt {
  signal: AbortSignal;
  /** Settles at the first Ctrl-C, SIGTERM or hang-up. */
  happened: Promise<void>;
}

/** Installed with npm, pdesk gets one Ctrl-C from the terminal and again from the launcher, which passes signals on. */
const ECHO_MS = process.env.PDESK_NPM_PACKAGE ? 1000 : 0;

/** Turns the first signal into an orderly stop. A second one ends the process at once. */
export function watchForInterrupt(): Interrupt {
  const controller = new AbortController();
  const { promise, resolve } = Promise.withResolvers<void>();
  let firstAt: number | undefined;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (firstAt !== undefined && performance.now() - firstAt >= ECHO_MS) process.exit(130);
      firstAt ??= performance.now();
      controller.abort();
      resolve();
    });
  }
  return { signal: controller.signal, happened: promise };
}

/** Waits for Ctrl-C. Throws if a service dies first, since the URL that was handed out is then of no use. */
export async function untilStopped(
  interrupt: Interrupt,
  ...services: ({ died: Promise<PdeskError> } | undefined)[]
): Promise<ExitCode> {
  const death = await Promise.race([
    interrupt.happened,
    ...services.flatMap((service) => service?.died ?? []),
  ]);
  if (death) throw death;
  return EXIT.done;
}

/** What to throw for an error that ended some work. After Ctrl-C it is only a consequence, and the stop is reported. */
export function unlessStopped(error: unknown, signal: AbortSignal, work: string, remedy: string): unknown {
  return signal.aborted ? environmentError("interrupted", `The ${work} was stopped.`, remedy) : error;
}
