import type { WordedFinding } from "../../record/formats/finding.ts";
import type { CallSeen } from "../../record/formats/trial-evidence.ts";

/** The findings that are one mistake, made in one or more places. The first ranks highest. */
export type Fault = [WordedFinding, ...WordedFinding[]];

/** Findings with the same wrong words and the same remedy. With no remedy known, they must share their call or page. */
export function faultsOf(findings: readonly WordedFinding[]): Fault[] {
  const alike = Map.groupBy(findings, ({ status, kind, wrong, instead, calls, page }, at) =>
    wrong ? JSON.stringify([status, kind, wrong, instead, instead ?? calls?.failed.route ?? page]) : at,
  );
  return [...alike.values()].flatMap(([first, ...others]): Fault[] => (first ? [[first, ...others]] : []));
}

export function attemptsOf(fault: Fault): string[] {
  return [...new Set(fault.flatMap(({ attempts = [] }) => attempts))];
}

/** Where no remedy is established: the one name that the next call sent in place of the wrong one, if the agent names it too. */
export function agentsRemedy(fault: Fault): string | undefined {
  const said = fault.flatMap(({ evidence }) => evidence).filter(({ by }) => by === "agent");
  const onlyIn = (call: CallSeen, other: CallSeen): CallSeen["sent"] =>
    call.sent.filter(({ name }) => !other.sent.some((each) => each.name === name));
  return fault
    .flatMap(({ wrong, calls }) => {
      if (!calls?.worked || calls.worked.route !== calls.failed.route) return [];
      const [dropped, added] = [onlyIn(calls.failed, calls.worked), onlyIn(calls.worked, calls.failed)];
      const isSwap = dropped.length === 1 && added.length === 1 && dropped[0]?.name === wrong;
      return isSwap ? added.map(({ name }) => name) : [];
    })
    .find((name) => said.some(({ text }) => text.includes(`\`${name}\``)));
}
