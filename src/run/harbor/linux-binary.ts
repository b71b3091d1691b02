import { statSync } from "node:fs";
import { usageError } from "../../system/error.ts";

const ELF = 0x7f454c46;
const MACHINE_AT = 18;
const PLATFORMS = new Map([
  [0x3e, "linux/amd64"],
  [0xb7, "linux/arm64"],
]);

export interface LinuxBinary {
  path: string;
  /** As Docker names it. */
  platform: string;
}

/** The pdesk that goes into the images: the one that is named, or else this one. */
export async function linuxBinary(named: string | undefined): Promise<LinuxBinary> {
  const remedy =
    "Pass --binary with the pdesk in pdesk-linux-x64.tar.gz or pdesk-linux-arm64.tar.gz of this version's release.";
  if (named === undefined && !(Bun.isStandaloneExecutable && process.platform === "linux"))
    throw usageError("no_linux_binary", "The containers need a Linux pdesk, and this is not one.", remedy);
  const path = named ?? process.execPath;
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw usageError("no_linux_binary", `There is no file ${path}.`, remedy);
  const header = new DataView(
    await Bun.file(path)
      .slice(0, MACHINE_AT + 2)
      .arrayBuffer(),
  );
  const isElf = header.byteLength > MACHINE_AT + 1 && header.getUint32(0) === ELF;
  const platform = isElf ? PLATFORMS.get(header.getUint16(MACHINE_AT, true)) : undefined;
  if (platform) return { path, platform };
  throw usageError("no_linux_binary", `${path} is not a Linux program for x86-64 or Arm64.`, remedy);
}
