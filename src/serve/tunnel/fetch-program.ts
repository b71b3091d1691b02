import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { environmentError, reasonOf, writeError } from "../../system/error.ts";
import { readBody } from "../../system/http/body.ts";
import type { PinnedBuild } from "./pinned.ts";
import { installAdvice } from "./program.ts";

const TIMEOUT_MS = 15 * 60_000;

/** Downloads a build of cloudflared to `path`. Nothing is unpacked or written unless it matches its checksum. */
export async function fetchCloudflared(build: PinnedBuild, path: string): Promise<void> {
  const remedy = `Try again, or ${installAdvice(process.platform, process.arch)}.`;
  const file = await download(build).catch((error: unknown) => {
    throw environmentError(
      "cloudflared_not_fetched",
      `Cannot download ${build.url}: ${reasonOf(error)}.`,
      remedy,
    );
  });
  if (!file || Bun.SHA256.hash(file, "hex") !== build.sha256)
    throw environmentError(
      "cloudflared_not_fetched",
      `${build.url} does not match the checksum that pdesk has for it, so it was not kept or run.`,
      remedy,
    );
  keep(build.url.endsWith(".tgz") ? await programIn(file) : file, path);
}

/** Undefined where there is more than the build holds. */
async function download({ url, bytes }: PinnedBuild): Promise<Uint8Array | undefined> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`the answer was ${response.status}`);
  return await readBody(response, bytes);
}

async function programIn(archive: Uint8Array): Promise<Uint8Array> {
  for (const [name, file] of await new Bun.Archive(archive).files())
    if (name.split("/").at(-1) === "cloudflared") return await file.bytes();
  throw new Error("The pinned archive of cloudflared does not hold the program.");
}

/** Renamed into place, so that no other pdesk finds half a program. */
function keep(program: Uint8Array, path: string): void {
  const partial = `${path}.${crypto.randomUUID()}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    using cleanUp = new DisposableStack();
    cleanUp.defer(() => rmSync(partial, { force: true }));
    writeFileSync(partial, program, { mode: 0o755, flush: true });
    renameSync(partial, path);
  } catch (error) {
    throw writeError(path, error);
  }
}
