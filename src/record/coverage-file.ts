import { existsSync } from "node:fs";
import { join } from "node:path";
import { Coverage } from "./formats/coverage.ts";
import { sharingReader, writeStored } from "./stored-json.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

const DELAY_MS = 150;

const readFile = sharingReader(Coverage, "Remove it. Blame will then know less of each page.");

export function readCoverage(trialFolder: string): Coverage | undefined {
  return readFile(join(trialFolder, TRIAL_FILES.coverage));
}

export function writeCoverage(trialFolder: string, coverage: Coverage): void {
  writeStored(join(trialFolder, TRIAL_FILES.coverage), coverage);
}

/** Working out the coverage would double the time that `serve` takes to start, so it is done just after, or on disposal if that is sooner. */
export function recordCoverageSoon(
  trialFolder: string,
  workOut: () => Coverage,
  onFailure: (error: unknown) => void,
): Disposable {
  const record = (): void => {
    try {
      if (!existsSync(join(trialFolder, TRIAL_FILES.coverage))) writeCoverage(trialFolder, workOut());
    } catch (error) {
      onFailure(error);
    }
  };
  const timer = setTimeout(record, DELAY_MS);
  return {
    [Symbol.dispose]() {
      clearTimeout(timer);
      record();
    },
  };
}
