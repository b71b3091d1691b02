import type { StepKind } from "../step-kind.ts";

/** Opens a path of the app. With no path, it opens the home page for an outcome's first step and after `prepare`. */
export const open: StepKind<"open"> = {
  keys: { open: { isAction: true, needsPage: true } },
  async act({ step, page, isFirst }) {
    const startsAtHome = (isFirst || step.prepare !== undefined) && (step.run ?? step.request) === undefined;
    if (!page || (step.open === undefined && !startsAtHome)) return undefined;
    await page.tab.open(step.open === undefined ? page.home : new URL(page.home).origin + step.open);
    await page.tab.settle();
    return undefined;
  },
};
