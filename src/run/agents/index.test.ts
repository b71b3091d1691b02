import { expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { folder } from "../../../test/support/pdesk.ts";
import { installOf } from "../../system/process/toolchains.ts";
import { KNOWN_AGENTS } from "./index.ts";

test.each(KNOWN_AGENTS)(
  "a program kept in the folder of $name does not bring the login there into a trial",
  ({ home }) => {
    const root = realpathSync(folder({ [`${home.folder}/program`]: "", "tool/program": "" }));
    expect(installOf(join(root, "tool/program"))).toContain(join(root, "tool"));
    expect(installOf(join(root, home.folder, "program"))).not.toContain(join(root, home.folder));
  },
);
