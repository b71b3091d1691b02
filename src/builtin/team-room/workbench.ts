import type { Workbench } from "../../grade/review/workbench.ts";
import { commandFor } from "./grader.ts";

/** The room has no API, so there is only the brief's way to start it. */
export async function openWorkbench(): Promise<Workbench> {
  return {
    serves: () => true,
    startOptions: (app) => ({ command: commandFor(app, { warn: () => undefined }), env: { PORT: "0" } }),
    [Symbol.asyncDispose]: async () => undefined,
  };
}
