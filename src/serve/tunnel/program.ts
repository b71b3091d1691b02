import { environmentError } from "../../system/error.ts";
import { keptAt, type PinnedBuild, pinnedBuild, RELEASES } from "./pinned.ts";

export type ProcessEnv = Record<string, string | undefined>;

const RELEASE_ARCH: Record<string, string> = { x64: "amd64", ia32: "386" };

/** These only choose how to reach Cloudflare, and a network that blocks UDP or IPv6 needs them. */
const NETWORK_SETTINGS = ["TUNNEL_TRANSPORT_PROTOCOL", "TUNNEL_EDGE_IP_VERSION", "TUNNEL_EDGE_BIND_ADDRESS"];

/** The path of cloudflared: PDESK_CLOUDFLARED, or else the one on PATH, or else the one that pdesk fetched. Starts nothing. */
export function findCloudflared(env: ProcessEnv = process.env): string {
  const path = lookForCloudflared(env);
  if (path) return path;
  const chosen = env.PDESK_CLOUDFLARED;
  const offer = fetchableCloudflared(env)
    ? "Pass --fetch-cloudflared to the command that opens the tunnel, and pdesk downloads and checks it. "
    : "";
  throw environmentError(
    "cloudflared_missing",
    chosen
      ? `PDESK_CLOUDFLARED is "${chosen}", which is not a program.`
      : "A tunnel needs cloudflared, which is not on PATH.",
    `${offer}To install cloudflared yourself, ${installAdvice(process.platform, process.arch)}. PDESK_CLOUDFLARED can give its path.`,
  );
}

/** What to fetch and where to keep it, if no cloudflared is found or named, and this system has a pinned build. */
export function fetchableCloudflared(
  env: ProcessEnv = process.env,
): { build: PinnedBuild; path: string } | undefined {
  const build = pinnedBuild(process.platform, process.arch);
  if (!build || env.PDESK_CLOUDFLARED || lookForCloudflared(env)) return undefined;
  return { build, path: keptAt(build, env) };
}

function lookForCloudflared(env: ProcessEnv): string | null {
  const which = (program: string): string | null => Bun.which(program, { PATH: env.PATH ?? "" });
  if (env.PDESK_CLOUDFLARED) return which(env.PDESK_CLOUDFLARED);
  const build = pinnedBuild(process.platform, process.arch);
  return which("cloudflared") ?? (build ? which(keptAt(build, env)) : null);
}

export function installAdvice(platform: string, arch: string): string {
  if (platform === "darwin") return "run `brew install cloudflared`";
  if (platform === "win32") return "run `winget install --id Cloudflare.cloudflared`";
  if (platform !== "linux") return `see ${RELEASES}`;
  return `download cloudflared-linux-${RELEASE_ARCH[arch] ?? arch} (or its .deb or .rpm) from ${RELEASES}`;
}

/**
 * cloudflared takes most flags from TUNNEL_* variables too. TUNNEL_NAME would create a tunnel in the user's
 * account, and TUNNEL_LOGLEVEL would hide the lines that pdesk waits for.
 */
export function quickTunnelEnvironment(env: ProcessEnv): ProcessEnv {
  const withheld = (name: string): boolean =>
    name === "PDESK_WEBHOOK_SECRET" || (name.startsWith("TUNNEL_") && !NETWORK_SETTINGS.includes(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !withheld(name.toUpperCase())));
}
