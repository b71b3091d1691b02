import { environmentError } from "../../system/error.ts";

export type ProcessEnv = Record<string, string | undefined>;

const RELEASES = "https://github.com/cloudflare/cloudflared/releases";
const RELEASE_ARCH: Record<string, string> = { x64: "amd64", ia32: "386" };

/** These only choose how to reach Cloudflare, and a network that blocks UDP or IPv6 needs them. */
const NETWORK_SETTINGS = ["TUNNEL_TRANSPORT_PROTOCOL", "TUNNEL_EDGE_IP_VERSION", "TUNNEL_EDGE_BIND_ADDRESS"];

/** The path of cloudflared, from PDESK_CLOUDFLARED or else PATH. Starts nothing. */
export function findCloudflared(env: ProcessEnv = process.env): string {
  const chosen = env.PDESK_CLOUDFLARED;
  const path = Bun.which(chosen || "cloudflared", { PATH: env.PATH ?? "" });
  if (path) return path;
  const install = installAdvice(process.platform, process.arch);
  throw environmentError(
    "cloudflared_missing",
    chosen
      ? `PDESK_CLOUDFLARED is "${chosen}", which is not a program.`
      : "A tunnel needs cloudflared, which is not on PATH.",
    `To install cloudflared, ${install}. PDESK_CLOUDFLARED can give its path.`,
  );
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
