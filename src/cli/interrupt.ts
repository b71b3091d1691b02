export interface Interrupt {
  signal: AbortSignal;
  /** Settles at the first Ctrl-C, SIGTERM or hang-up. */
  happened: Promise<void>;
}

/** Turns the first signal into an orderly stop. A second one ends the process at once. */
export function watchForInterrupt(): Interrupt {
  const controller = new AbortController();
  const { promise, resolve } = Promise.withResolvers<void>();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(130);
      controller.abort();
      resolve();
    });
  }
  return { signal: controller.signal, happened: promise };
}
