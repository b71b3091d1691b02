import { expect, test } from "bun:test";
import { agentsRemedy, faultsOf } from "./faults.ts";

const call = (route, ...names) => ({
  route,
  status: 200,
  sent: names.map((name) => ({ part: "parameter", name })),
});
const finding = (more) => ({
  ...{ status: "confirmed", kind: "wrong", wrong: "since", instead: null, page: "/docs/lists" },
  calls: { failed: call("GET /a", "limit", "since"), worked: call("GET /a", "limit", "after") },
  evidence: [{ by: "agent", text: "The API ignores it, so I used `after`." }],
  ...more,
});

test.each([
  [{ page: "/docs/faq" }, 1],
  [{ status: "lead" }, 2],
  [{ calls: { failed: call("GET /b", "since"), worked: null } }, 2],
])("with no known remedy, a second finding with %j makes %d", (more, faults) => {
  expect(faultsOf([finding(), finding(more)])).toHaveLength(faults);
});

test("the next call's name is offered only for a plain swap that the agent names", () => {
  const twoAdded = { failed: call("GET /a", "since"), worked: call("GET /a", "after", "limit") };
  expect(agentsRemedy([finding()])).toBe("after");
  expect(agentsRemedy([finding({ evidence: [] })])).toBeUndefined();
  expect(agentsRemedy([finding({ calls: twoAdded })])).toBeUndefined();
});
