import { basename, dirname, resolve } from "node:path";

/** Packs a folder as its system opens it with nothing installed: a .zip for Windows, and a .tar.gz for the others. */
export async function pack(folder: string, into: string): Promise<string> {
  const name = basename(folder);
  const isZip = name.includes("windows");
  const archive = resolve(into, `${name}.${isZip ? "zip" : "tar.gz"}`);
  // Root would otherwise unpack files that belong to whoever has the builder's user id.
  const owner = process.platform === "linux" ? ["--owner=0", "--group=0"] : ["--uid", "0", "--gid", "0"];
  const command = isZip ? ["zip", "-qrX"] : ["tar", "--numeric-owner", ...owner, "-czf"];
  await Bun.$`${command} ${archive} ${name}`
    .cwd(dirname(folder))
    .env({ ...process.env, COPYFILE_DISABLE: "1" });
  return archive;
}

/** The installer, set to download from the repository at this address. */
export function installerFor(script: string, repository: string): string {
  if (!/^https?:\/\/[\w.:/-]+$/.test(repository))
    throw new Error(`${repository} is no repository's address.`);
  const filled = script.replace("published_at=''", `published_at='${repository}'`);
  if (filled === script) throw new Error("The installer has no place for the repository's address.");
  return filled;
}
