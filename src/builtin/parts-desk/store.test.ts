import { expect, test } from "bun:test";
import { openDatabase } from "../../record/database.ts";
import { DEMO_CLIENT } from "./credentials.ts";
import { insertIntegration, issueAccessCode } from "./methods/access.ts";
import { MIGRATIONS, worldStore } from "./store.ts";

test("an access code is good for 15 minutes, and the demo code does not expire", () => {
  using db = openDatabase(":memory:", MIGRATIONS);
  let time = 0;
  const world = { store: worldStore(db), now: () => time };
  const codes = [1, 2].map(() => issueAccessCode.run(DEMO_CLIENT, world).access_code);
  const install = (access_code) =>
    insertIntegration.run({ ...DEMO_CLIENT, access_code }, world, { probe: false });

  time = 15 * 60_000;
  expect(install(codes[0]).api_key).toStartWith("pdesk_key_");
  time++;
  expect(() => install(codes[1])).toThrow("has expired");
  expect(install("pdesk_demo_code").api_key).toStartWith("pdesk_key_");
});
