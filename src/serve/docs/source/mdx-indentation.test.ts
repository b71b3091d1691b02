import { expect, test } from "bun:test";
import { withPlainIndentation } from "./mdx-indentation.ts";

test.each([
  ["## Tools\n\n    ### Cancel\n\tStops a run.", "## Tools\n\n### Cancel\nStops a run."],
  ["    - Sign\n        - twice\n\n    - Send", "- Sign\n  - twice\n\n- Send"],
  ["- Test\n    1.  Open\n      ```sh\n        go\n      ```", "- Test\n  1. Open\n  ```sh\n    go\n  ```"],
  ["1. One\nruns on\n\n   and stays.\n\nOut.", "1. One\nruns on\n\n   and stays.\n\nOut."],
  ["```py\nif a:\n    b()\n      ```\nText.", "```py\nif a:\n    b()\n```\nText."],
  ["- ```sh\n  go\n  ```\n\n> - a\n>   b", "- ```sh\n  go\n  ```\n\n> - a\n>   b"],
])("%j is indented as plain Markdown needs", (written, plain) => {
  expect(withPlainIndentation(written)).toBe(plain);
});
