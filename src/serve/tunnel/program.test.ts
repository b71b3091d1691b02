import { expect, test } from "bun:test";
import { installAdvice } from "./program.ts";

test.each([
  ["darwin", "arm64", "brew install cloudflared"],
  ["win32", "x64", "winget install"],
  ["linux", "x64", "cloudflared-linux-amd64"],
  ["linux", "arm64", "cloudflared-linux-arm64"],
  ["freebsd", "x64", "cloudflared/releases"],
])("install advice for %s on %s", (platform, arch, words) =>
  expect(installAdvice(platform, arch)).toContain(words),
);
