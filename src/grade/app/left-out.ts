import type { Step } from "../../record/formats/check.ts";
import type { LeftOut } from "../../record/formats/seal.ts";

export function outwardLinks(leftOut: readonly LeftOut[]): string[] {
  return leftOut.filter(({ why }) => why === "outward link").map(({ path }) => path);
}

/** Why an app that failed may have done so for want of something that its folder had and its seal lacks. */
export function doubtFrom(leftOut: readonly LeftOut[], steps: readonly Step[]): string | undefined {
  if (outwardLinks(leftOut).length > 0) return "A link that was left out may be the cause.";
  const installed = steps.some(({ name, status }) => name === "install" && status !== "skipped");
  const lacksModule = steps.some(
    ({ name, status, output }) =>
      name !== "test" &&
      status === "fail" &&
      output.some((line) => /Cannot find (module|package) ['"][^./]/.test(line)),
  );
  return !installed && lacksModule && leftOut.some(({ why }) => why === "packages")
    ? "Its node_modules was left out, and no package.json names what it held."
    : undefined;
}
