// Writes the parts of the manual that come from the code.

import { generatedDocs } from "./docs/generated.ts";

for (const [path, text] of await generatedDocs())
  await Bun.write(new URL(`../${path}`, import.meta.url), text);
