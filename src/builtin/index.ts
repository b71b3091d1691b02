import type { Builtin, Builtins } from "../run/builtin.ts";
import { WHAT_TO_SEE } from "./parts-desk/what-to-see.ts";

/**
 * The built-in scenarios that have code of their own, by the id that `grader` and `api.mock` name. The id is also the
 * scenario's folder in eval-data/. The command line hands this table to the layers below, which know no id.
 */
export const BUILTINS: Builtins = new Map<string, Builtin>([
  [
    "parts-desk",
    {
      mock: () => import("./parts-desk/mock.ts"),
      grader: async () => (await import("./parts-desk/grading/grader.ts")).default,
      reference: "reference",
      workbench: async (...given) => (await import("./parts-desk/workbench.ts")).openWorkbench(...given),
      whatToSee: WHAT_TO_SEE,
    },
  ],
  [
    "team-room",
    {
      grader: async () => (await import("./team-room/grader.ts")).default,
      reference: "app",
      workbench: async () => (await import("./team-room/workbench.ts")).openWorkbench(),
      assignPackage: async (...given) => (await import("./team-room/package.ts")).assignPackage(...given),
    },
  ],
]);
