import { writeFileSync } from "node:fs";
import { usageError, writeError } from "../../system/error.ts";

/** `score --html html-only.log` is an easy slip, so only a web page or an empty file is ever replaced. */
export async function writePage(path: string, page: string): Promise<void> {
  const file = Bun.file(path);
  const opening =
    (await file.exists()) && file.size > 0 && Number.isFinite(file.size)
      ? await file.slice(0, 100).text()
      : "";
  if (opening !== "" && !/\.html?$/i.test(path) && !opening.startsWith("<!doctype html>")) {
    throw usageError(
      "not_a_page",
      `${path} exists and is not a web page.`,
      "Name the page to write, as in --html report.html.",
    );
  }
  try {
    writeFileSync(path, page);
  } catch (error) {
    throw writeError(path, error);
  }
}
