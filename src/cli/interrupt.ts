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
