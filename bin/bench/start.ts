import { type Bench, BINARY, type Figure, median, repeat, startPdesk, timed } from "./measure.ts";

export const benchStart: Bench = async (cwd) => {
  const figures: Figure[] = [];
  for (const mode of ["html", "full"]) {
    const times = await repeat(15, async (round) => {
      await using server = await startPdesk(["--docs-mode", mode, "--log", `${mode}-${round}.log`], cwd);
      return server.startMs;
    });
    figures.push({
      what: `first page of a new trial, ${mode}`,
      value: `${median(times).toFixed(0)} ms`,
      target: "100 ms",
      met: median(times) <= 100,
    });
  }
  const version = await repeat(15, () =>
    timed(() => Bun.spawn([BINARY, "--version"], { stdout: "ignore" }).exited),
  );
  const ms = median(version);
  return [...figures, { what: "--version", value: `${ms.toFixed(0)} ms`, target: "20 ms", met: ms < 20 }];
};
