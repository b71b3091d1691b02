import { expect, test } from "bun:test";
import { localServer } from "../../../../test/support/webhooks.ts";
import { chooseScheme } from "../schemes/choose.ts";
import { buildProbes } from "./build.ts";
import { judgeProbes } from "./judge.ts";
import { sendProbes } from "./send.ts";

const probes = buildProbes({
  scheme: chooseScheme(),
  secret: "s",
  now: 0,
  payload: (name) => ({ payload: { name } }),
});

/** The verdict on a receiver that is right in all but the given answers. */
function verdictWith(answers) {
  const right = ({ expected }) => ({ kind: "status", status: expected === "accept" ? 200 : 401 });
  return judgeProbes(probes.map((probe) => ({ probe, answer: answers[probe.name] ?? right(probe) })));
}

test("each probe carries the payload given for it, and the repeat is the genuine one again", () => {
  const carried = probes.map(
    ({ request }) => JSON.parse(request(new URL("http://localhost")).body.toString()).payload.name,
  );
  expect(carried).toEqual(probes.map(({ name }) => (name === "repeat" ? "genuine" : name)));
});

test.each([
  [{ altered: { kind: "status", status: 200 } }, "body_not_verified"],
  [{ truncated: { kind: "timeout", reason: "no answer" } }, "crash_on_length"],
  [{ unsigned: { kind: "status", status: 302 } }, "redirect"],
])("%j fails as %s", (answers, code) => {
  expect(verdictWith(answers)).toMatchObject({ status: "fail", mistakes: [{ code }] });
});

test("refusals prove nothing without a genuine delivery beside them", () => {
  const bad = probes.filter(({ expected }) => expected === "refuse");
  const verdict = judgeProbes(bad.map((probe) => ({ probe, answer: { kind: "status", status: 401 } })));
  expect(verdict.status).toBe("undetermined");
});

test("a receiver that never answers the first probe is an environment fault", async () => {
  await using silent = localServer(
    ({ signal }) => new Promise((resolve) => signal.addEventListener("abort", resolve)),
  );
  const error = await sendProbes(new URL(silent.url), probes, 20).catch((thrown) => thrown);
  expect(error).toMatchObject({ exitCode: 3, message: expect.stringContaining("no answer") });
});
