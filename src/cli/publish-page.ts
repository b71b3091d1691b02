import type { Page } from "../show/html/frame.tsx";
import { tell } from "../system/log.ts";
import { count, grouped } from "../system/text/plural.ts";
import { textFlag } from "./command.ts";

export const HTML_FLAG = textFlag(
  "file|folder/",
  "Also write the page: one self-contained file, or a folder with every attempt",
);

/** `inputs` are the paths that the user named. */
export async function publishPage(target: string, page: Page, inputs: readonly string[]): Promise<void> {
  const { writePage } = await import("../show/html/write-page.ts");
  const { file, shown, of } = await writePage(target, page, inputs);
  tell(
    `Wrote ${file}. It holds the agents' steps and code. Known secrets and what looks like a key are masked, so look for others before you publish it.`,
  );
  if (shown < of)
    tell(
      `It shows ${grouped(shown)} of ${count(of, "attempt")} in full, and lists the rest. For all of them, name a folder: --html report/`,
    );
}
