import { undetermined } from "../../verdict.ts";
import type { StepKind } from "../step-kind.ts";
import { isDate } from "../values.ts";

const DAY_MS = 86_400_000;
const OPERAND = String.raw`\s*(?:\d+(?:\.\d+)?|[A-Za-z_]\w*)\s*`;
const FORMULA = new RegExp(String.raw`^${OPERAND}(?:[-+*/]${OPERAND})*(?:(?<=\s)days?)?$`);

/** In UTC, which is the time zone of the app and the browser wherever the evidence computes a value. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** Makes variables of sums, such as `today + 21 days` or `item_price * 3`. */
export const compute: StepKind<"let"> = {
  keys: { let: { isLiteral: true } },
  validate(step, { mistake }) {
    for (const [name, formula] of Object.entries(step.let ?? {}))
      if (!FORMULA.test(String(formula)))
        throw mistake(["let", name], "is not a sum", "Write one such as today + 21 days, or item_price * 3.");
  },
  async setUp({ step, variables, state }) {
    for (const [name, formula] of Object.entries(step.let ?? {})) {
      const value = evaluate(String(formula), { today: dayOf(Date.now()), ...variables });
      if (value === undefined)
        return undetermined(
          `The scenario's ${name} cannot be worked out: "${formula}" names a variable that is missing, or is no number or date.`,
        );
      variables[name] = value;
      state.computed.push(value);
    }
    return undefined;
  },
};

/** A date counts as its number of days, so one date gives a date, and one less another gives the days between. */
export function evaluate(formula: string, variables: Record<string, string>): string | undefined {
  let [sum, dates] = [0, 0];
  for (const term of formula
    .replace(/\sdays?$/, "")
    .replace(/\s/g, "")
    .split(/(?=[-+])/)) {
    const sign = term.startsWith("-") ? -1 : 1;
    let product = sign;
    for (const factor of term.replace(/^[-+]/, "").split(/(?=[*/])/)) {
      const operand = factor.replace(/^[*/]/, "");
      const value = String(/^\d/.test(operand) ? operand : variables[operand]);
      if (isDate(value)) dates += sign;
      const number = isDate(value) ? Date.parse(value) / DAY_MS : Number(value || Number.NaN);
      product = factor.startsWith("/") ? product / number : product * number;
    }
    sum += product;
  }
  if (!Number.isFinite(sum)) return undefined;
  if (dates === 0) return String(Number(sum.toPrecision(15)));
  return dates === 1 && Math.abs(sum) < 1e6 ? dayOf(sum * DAY_MS) : undefined;
}
