import { writePage } from "../show/html/write-page.ts";
import { tell } from "../system/log.ts";

export async function publishPage(path: string, page: string): Promise<void> {
  await writePage(path, page);
  tell(`Wrote ${path}. Only text that looks like a key is masked, so read it before you publish it.`);
}
