import { shareText } from "../record/formats/shares.ts";
import { shellWord } from "../system/shell/word.ts";
import { nameList } from "../system/text/name-list.ts";
import { count } from "../system/text/plural.ts";
import type { Charge } from "./charges.ts";

const MARKDOWN_SOURCE = /^(?!https?:).*\.(mdx?|markdown)$/i;
const HOME = /^(\/docs)?\/(index(\.html)?)?$/;

/** What speaks for and against a page's being the cause, as sentences. `all` are its charges, with the one that speaks for them. */
export function evidenceFor(
  { page, contrast, request, sharedWith }: Charge,
  all: readonly Charge[],
): string[] {
  const otherDefects = new Set(
    all.flatMap(({ page: { defect } }) => (defect && defect !== page.defect ? defect : [])),
  );
  const { own, better } = contrast ?? {};
  const elsewhere = better
    ? `, and with that of ${nameList([...better.arms], 3)} in ${shareText(better.failed, better.undetermined, String(better.of))}`
    : "";
  return [
    page.defect,
    page.detail,
    request && `It shows that request: ${request}`,
    own &&
      (better || own.of > 1) &&
      `With this version of the page the outcome failed in ${shareText(own.failed, own.undetermined, count(own.of, "trial"))}${elsewhere}.`,
    sharedWith.length > 0 && `The same failure is laid on ${nameList(sharedWith, 3)} too.`,
    otherDefects.size > 0 && `In its other failures: ${[...otherDefects].join(" ")}`,
  ].filter((sentence) => typeof sentence === "string");
}

/** The run that would show whether mending the page mends the failure. */
export function howToSettle({ page, contrast, basis, score: { row } }: Charge): string | null {
  const run = (...arms: string[]): string =>
    `\`pdesk run SCENARIO --arms ${shellWord(arms.join(","))} --k 10\``;
  const mode = row.mode ?? "html";
  if (contrast?.significant) return null;
  const other = [...(contrast?.better?.arms ?? [])].find((arm) => !contrast?.own.arms.has(arm));
  if (other && row.arm) return `To tell that from chance, run ${run(other, row.arm)}.`;
  if (page.state === "dead_end" && basis !== "defect") return `To settle it, run ${run(mode, "full")}.`;

  const { path, source, advice, state } = page;
  const [make, keys] =
    source === null
      ? ["mend a copy of the OpenAPI file", "docs: {openapi: FILE}"]
      : !MARKDOWN_SOURCE.test(source)
        ? ["build the mended site", "docs: {site: FOLDER}"]
        : [
            advice === "link"
              ? "save the files that you change under fix/"
              : `save a mended copy as fix/${source}`,
            "edits: fix",
          ];
  const arm = `{name: fix, ${mode === "html" ? "" : `mode: ${mode}, `}${keys}}`;
  const mayMislead = state === "read" && advice === "rewrite" && !HOME.test(path);
  const without = mayMislead
    ? ` ${run("html", `without:${path}`)} shows whether agents do better with no such page.`
    : "";
  return `To settle it, ${make}, add ${arm} to arms in scenario.yaml, and run ${run(mode, "fix")}.${without}`;
}
