import { expect, test } from "bun:test";
import { folder, pdesk } from "../support/pdesk.ts";
import { asAccount, shopApi, shopApp, shopScenario, variable } from "../support/shop.ts";

const stocked = (as, name) => ({
  as,
  prepare: asAccount(`-d '{"item":"${name} '$PDESK_UNIQUE'"}'`, "/orders"),
});
const LAMP = variable("lamp_item");
const ORDER = {
  never: { operation: "createOrder", status: 422 },
  fill: { item: LAMP },
  press: "order",
  calls: { operation: "createOrder", with: { item: LAMP } },
};
const CANCEL = {
  fill: { item: LAMP },
  press: "cancel",
  for: LAMP,
  calls: `DELETE /orders/${variable("lamp_id")}`,
  never: `DELETE /orders/${variable("vase_id")}`,
};

test.concurrent.each([
  ["wizard", "goes through each step to the last", ORDER],
  ["picker", "takes the suggestion that is only marked", ORDER],
  ["named", "does not take a row's button for a suggestion", { ...ORDER, never: "DELETE /orders/{id}" }],
  ["rows", "presses the button of the right row alone", CANCEL],
])("in the %s shape, the driver %s", async (shape, _, step) => {
  await using shop = shopApi();
  const scenario = shopScenario(shop, { one: [stocked("vase", "Vase"), stocked("lamp", "Lamp"), step] });
  const flags = ["--port", "0", "--start", "node shapes.cjs", "--json"];
  const [check] = (await pdesk(["check", scenario, folder(shopApp({ shape })), ...flags])).json().checks;
  expect(check.status, check.observed).toBe("pass");
  if (step === ORDER) expect(check.observed).toEndWith("It did not call createOrder and get 422.");
});
