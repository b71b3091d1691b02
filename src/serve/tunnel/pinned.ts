import { cachePath } from "../../system/cache-folder.ts";

/** One file of a release of cloudflared. */
export interface PinnedBuild {
  version: string;
  url: string;
  bytes: number;
  /** Of the file as it is downloaded. For a .tgz, take GitHub's digest: Cloudflare's notes have listed that of the program inside. */
  sha256: string;
}

export const RELEASES = "https://github.com/cloudflare/cloudflared/releases";

const VERSION = "2026.8.2";
const FILES: Record<string, [name: string, bytes: number, sha256: string]> = {
  "linux-x64": [
    "linux-amd64",
    39_799_316,
    "fcfb02b575a52ca1af2e3267af4e1517bcdeb30ac48c834c69abaed3c0576ad2",
  ],
  "linux-arm64": [
    "linux-arm64",
    37_404_344,
    "7747d94570fb390cf47dcb4f9555c193c6355cda9793f0d878d9049e5d6a7790",
  ],
  "darwin-x64": [
    "darwin-amd64.tgz",
    21_116_242,
    "f1727723c586500e2092368ae21871b3df7ddfd2cb097f22d81bee4a9c458bb4",
  ],
  "darwin-arm64": [
    "darwin-arm64.tgz",
    19_214_189,
    "9042c2c5d8b2de78e60f313d5fb31b6c5c1cebde787a3caf1f2c9588084ac442",
  ],
  "win32-x64": [
    "windows-amd64.exe",
    54_893_480,
    "c29eee2b121f5436a642eed69fd9767da7e7b8c510fa50aaa130337f931357b5",
  ],
};

/** The build that pdesk may fetch for a system, if its checksum is known. */
export function pinnedBuild(platform: string, arch: string): PinnedBuild | undefined {
  const file = FILES[`${platform}-${arch}`];
  if (!file) return undefined;
  const [name, bytes, sha256] = file;
  return { version: VERSION, url: `${RELEASES}/download/${VERSION}/cloudflared-${name}`, bytes, sha256 };
}

/** Where a fetched build is kept. Two systems may share a home folder, so the checksum is in the name. */
export function keptAt({ version, sha256 }: PinnedBuild, env: Record<string, string | undefined>): string {
  const ending = process.platform === "win32" ? ".exe" : "";
  return cachePath(`cloudflared/cloudflared-${version}-${sha256.slice(0, 8)}${ending}`, env);
}
