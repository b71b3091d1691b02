import { expect, test } from "bun:test";
import { folder, pdesk } from "./support/pdesk.ts";

test("a mended page names the wrong line, though the scenario lists no pages", async () => {
  const cwd = folder({
    "docs/colours.md": "# Colours\n\nPrint red.\n",
    "acme/fix/colours.md": "# Colours\n\nPrint blue.\n",
    "acme/starter/out.txt": "",
    "acme/scenario.yaml": JSON.stringify({
      ...{
        name: "acme",
        prompt: "Print the colour of {url}",
        docs: { folder: "../docs" },
        starter: "starter",
      },
      arms: ["html", { name: "fix", edits: "fix" }],
      outcomes: [{ title: "Blue", evidence: [{ run: "cat out.txt", text: "blue" }] }],
    }),
  });
  const agent = "cmd:curl -s $PDESK_SANDBOX_URL/docs/colours > out.txt";
  await pdesk(["run", "./acme", "--agent", agent, "--k", "1", "--out", "results"], { cwd });
  const { findings } = JSON.parse((await pdesk(["report", "results", "--json"], { cwd })).stdout);
  expect(findings).toMatchObject([{ source: "colours.md", line: 3, instead: "Print blue." }]);
});
