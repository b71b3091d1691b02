import { usageError } from "../system/error.ts";
import { tell } from "../system/log.ts";

export const FETCH_CLOUDFLARED_FLAG = {
  "fetch-cloudflared": {
    type: "boolean",
    description: "If cloudflared is missing, download it without asking",
  },
} as const;

/**
 * Fetches cloudflared if a tunnel needs it, none is found and the user agrees. Otherwise opening the tunnel says what to do.
 * It comes before the command watches for Ctrl-C, which therefore ends the question or the download at once.
 */
export async function offerCloudflared(args: {
  tunnel?: boolean;
  "fetch-cloudflared"?: boolean;
}): Promise<void> {
  const agreed = args["fetch-cloudflared"];
  if (agreed && !args.tunnel) throw usageError("usage", "--fetch-cloudflared needs --tunnel.", "Pass both.");
  if (!args.tunnel || agreed === false) return;
  const { fetchableCloudflared } = await import("../serve/tunnel/program.ts");
  const offer = fetchableCloudflared();
  if (!offer) return;
  const { build, path } = offer;
  const what = `cloudflared ${build.version} (${Math.round(build.bytes / 1e6)} MB, Apache License 2.0) from ${build.url}`;
  if (agreed) tell(`Downloading ${what}.`);
  else if (!(await confirms(`A tunnel needs cloudflared, which is not on PATH.\nDownload ${what}?`))) return;
  const { fetchCloudflared } = await import("../serve/tunnel/fetch-program.ts");
  await fetchCloudflared(build, path);
  tell(`It matches its checksum, and is kept as ${path}.`);
}

/** False where there is no terminal to ask on. */
async function confirms(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const { createInterface } = await import("node:readline");
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(String(value).trim());
}
