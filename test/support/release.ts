import { join } from "node:path";
import { pack } from "../../bin/release-archive.ts";
import { folder } from "./pdesk.ts";

export const OWN_BUILD = `pdesk-${process.platform}-${process.arch}`;

/** The bytes of an archive as `make release` packs it, whose pdesk is this script. */
export async function archiveOf(program, build = OWN_BUILD) {
  const root = folder({ [`${build}/pdesk`]: program, [`${build}/LICENSE`]: "MIT" });
  return await Bun.file(await pack(join(root, build), root)).bytes();
}
