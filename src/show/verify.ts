import type { VerifyResult } from "../record/formats/seal.ts";
import { count, grouped } from "../system/text/plural.ts";
import { printable } from "../system/text/printable.ts";

const LISTED = 20;

export function verifyReport({ verified, keys, seals }: VerifyResult): string {
  const lines = seals.flatMap(({ path, verified: holds, files, problems }) => [
    holds ? `ok    ${path} (${count(files, "file")})` : `FAIL  ${path}`,
    ...problems
      .slice(0, LISTED)
      .map(({ kind, path: file, detail }) => `        ${kind.padEnd(9)} ${file}: ${detail}`),
    ...(problems.length > LISTED
      ? [`        … and ${grouped(problems.length - LISTED)} more: see --json`]
      : []),
  ]);
  const trusted = keys.map(({ id, file }) => `${id} (${file})`).join(" and ");
  const foreign = seals.some(({ problems }) => problems.some(({ detail }) => detail.includes("another key")));
  const verdict = verified
    ? [`Every seal holds. Key: ${trusted}`]
    : [
        `Broken: ${seals.filter((seal) => !seal.verified).length} of ${count(seals.length, "seal")}. Key: ${trusted}`,
        ...(foreign
          ? ["If someone else ran the check, pass --key with a public key that you got from them."]
          : []),
      ];
  return [...lines, "", ...verdict].map(printable).join("\n");
}
