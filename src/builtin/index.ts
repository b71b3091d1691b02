import type { Builtin, Builtins } from "../run/builtin.ts";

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
    },
  ],
  [
    "team-room",
    {
      grader: async () => (await import("./team-room/grader.ts")).default,
      reference: "app",
      howToStart:
        "Copy `submissions/N/app` out of the trial's folder, so that its seal holds. In the copy, run `npm install`, `npm run build` and `PORT=0 node dist/app.js`.",
      assignPackage: async (...given) => (await import("./team-room/package.ts")).assignPackage(...given),
    },
  ],
]);
