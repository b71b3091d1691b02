import { expect, test } from "bun:test";
import { envelope, SECRET, signed } from "../../../test/support/webhooks.ts";
import { startReceiver } from "./receiver.ts";
import { chooseScheme } from "./schemes/choose.ts";

test("before the secret is known it answers the tunnel check, and holds deliveries", async () => {
  const seen = [];
  const scheme = chooseScheme({ keyEncoding: "hex" });
  await using receiver = startReceiver({ port: 0, scheme, onDelivery: ({ status }) => seen.push(status) });
  const early = fetch(receiver.url, signed(envelope()));
  expect(await (await fetch(receiver.url + receiver.proof.path)).text()).toBe(receiver.proof.body);
  expect(seen).toEqual([]);
  receiver.useSecret(Buffer.from(SECRET).toString("hex"));
  expect((await early).status).toBe(200);
  expect(seen).toEqual(["verified"]);
});
