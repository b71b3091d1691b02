import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scenario, scored } from "./support/acme.ts";
import { pdesk, serve } from "./support/pdesk.ts";

const acme = () =>
  scenario({
    api: { upstream: "http://127.0.0.1:9" },
    files: {
      "docs/whole.mdx": "# Orders\n\nSend an order.\n",
      "docs/part.mdx": "# Refunds\n\nSend a refund.\n\n<RefundLimits />\n",
      "docs/other.mdx": "# Labels\n\n<LabelSizes />\n",
    },
    config: {
      outcomes: [
        { title: "Orders", pages: ["whole.mdx"], facts: ["Idempotency-Key"] },
        { title: "Refunds", pages: ["part.mdx"], facts: ["ninety days"] },
      ],
    },
  });
const missingFrom = ({ findings }) => [
  ...new Set(findings.filter(({ kind }) => kind === "missing").map(({ source }) => source)),
];

test("audit leaves a fact unchecked on a page of which a part was lost", async () => {
  const result = (await pdesk(["audit", acme(), "--json"])).json();
  expect(missingFrom(result)).toEqual(["whole.mdx"]);
  expect(JSON.stringify(result.checks)).toContain("lost a part");
});

test("a trial remembers which pages were partial, and nothing is called missing from them", async () => {
  const source = acme();
  const pages = ["/docs/whole", "/docs/part", "/docs/other"];
  await using sandbox = await serve([source, "--docs-mode", "html"]);
  for (const page of pages) await sandbox.get(page);
  await sandbox.stop();
  const answer = JSON.stringify(
    pages.map((page) => ({ page, kind: "missing", quote: "the zebra rule", problem: "It is not told." })),
  );
  writeFileSync(
    join(sandbox.log.replace(/log$/, "trial"), "debrief.json"),
    JSON.stringify({ format: 1, answer, tokens: null, costUsd: null }),
  );
  for (const name of ["part", "other"]) writeFileSync(join(source, `docs/${name}.mdx`), "# Whole now\n");
  expect(missingFrom(await scored(sandbox))).toEqual(["whole.mdx"]);
});
