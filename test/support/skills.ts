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
