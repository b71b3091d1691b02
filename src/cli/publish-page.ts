import { writePage } from "../show/html/write-page.ts";
import { note } from "./output.ts";

export async function publishPage(path: string, page: string): Promise<void> {
  await writePage(path, page);
  note(`Wrote ${path}. Only text that looks like a key is masked, so read it before you publish it.`);
}
