import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "../../../test/support/pdesk.ts";
import { KEY_RULES } from "./kinds.ts";

test("the manual lists a step's keys in the order in which they take effect", () => {
  const manual = readFileSync(join(PROJECT, "docs/reference/outcomes.md"), "utf8");
  const table = /^## Steps$.*?^(\|.*?)\n\n/ms.exec(manual)[1];
  const documented = new Set(table.match(/(?<=^\| `)\w+/gm));
  expect([...documented]).toEqual([...KEY_RULES.map(([key]) => key), "timeoutSeconds"]);
});
