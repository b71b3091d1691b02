import { folder, pdesk } from "./pdesk.ts";

export const SKILL = `---
name: shop-orders
description: How to list and cancel the shop's orders.
---

# Orders in the shop

Always send the key of the account as a bearer token.
Read [the guide](https://acme.example/help/orders) before you change anything.

\`\`\`sh
curl https://api.acme.example/v1/order
\`\`\`
`;
export const INSTRUCTIONS = `# Working with the shop

Every price in the shop is a whole number of cents.
The docs are at https://acme.example/help/keys and nowhere else.
`;

/** What `shopScenario` takes for a shop that has both. They lie among its pages, as they often do. */
export function withSkills(arms, files = {}) {
  return {
    arms,
    docs: {
      folder: "docs",
      openapi: "openapi.json",
      hosts: ["https://acme.example/help"],
      skills: "docs/skills",
    },
    files: { "docs/skills/orders/SKILL.md": SKILL, "docs/house-rules.md": INSTRUCTIONS, ...files },
  };
}

export const INSTALLING = [
  "html",
  { name: "skill", skills: ["docs/skills/orders"] },
  { name: "guide", instructions: "docs/house-rules.md" },
];

export const MADE = { Works: [{ run: "test -e made", exit: 0 }] };
export const runArms = (scenario, agent, flags, cwd = folder()) =>
  pdesk(["run", scenario, ...agent.flag, "--out", "out", "--jobs", "2", ...flags], { cwd });

/** The lines of a script that print a transcript of Claude Code's, with these calls. */
export function transcript(calls, said = "Done.") {
  const session_id = crypto.randomUUID();
  const row = (type, content) => ({ type, session_id, message: { id: crypto.randomUUID(), content } });
  const rows = [
    { type: "system", subtype: "init", session_id },
    ...calls.flatMap(([name, input, content], at) => [
      row("assistant", [{ type: "tool_use", id: `t${at}`, name, input }]),
      row("user", [{ type: "tool_result", tool_use_id: `t${at}`, content }]),
    ]),
    row("assistant", [{ type: "text", text: said }]),
    { type: "result", subtype: "success", is_error: false, session_id, result: said },
  ];
  return `\necho\ncat <<'END'\n${rows.map((each) => JSON.stringify(each)).join("\n")}\nEND\n`;
}
