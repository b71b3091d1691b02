import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import { calls } from "./kinds/calls.ts";
import { command } from "./kinds/command.ts";
import { file } from "./kinds/file.ts";
import { fillAndPress } from "./kinds/fill-and-press.ts";
import { inOrder } from "./kinds/in-order.ts";
import { json } from "./kinds/json.ts";
import { keep } from "./kinds/keep.ts";
import { compute } from "./kinds/let.ts";
import { meanwhile } from "./kinds/meanwhile.ts";
import { misbehave } from "./kinds/misbehave.ts";
import { never } from "./kinds/never.ts";
import { nothingElse } from "./kinds/nothing-else.ts";
import { open } from "./kinds/open.ts";
import { prepare } from "./kinds/prepare.ts";
import { request } from "./kinds/request.ts";
import { rows } from "./kinds/rows.ts";
import { run } from "./kinds/run.ts";
import { script } from "./kinds/script.ts";
import { text } from "./kinds/text.ts";
import { webhook } from "./kinds/webhook.ts";
import type { KeyRules, StepKey, StepKind } from "./step-kind.ts";

/** Every kind of step, in the order in which they take effect. */
const TABLE = [
  compute,
  prepare,
  misbehave,
  run,
  request,
  open,
  fillAndPress,
  meanwhile,
  webhook,
  file,
  calls,
  never,
  nothingElse,
  text,
  rows,
  inOrder,
  json,
  keep,
  command,
  script,
] as const;

type KeysOf<Kind> = Kind extends StepKind<infer Key> ? Key : never;
type UnownedKey = Exclude<StepKey, KeysOf<(typeof TABLE)[number]> | "timeoutSeconds">;

/** A key of the schema that no kind in the table owns is a compile error here. */
export const STEP_KINDS: readonly StepKind<never>[] & Record<UnownedKey, "needs a kind in TABLE"> = TABLE;

export const KEY_RULES = TABLE.flatMap(({ keys }) => Object.entries(keys) as [StepKey, KeyRules][]);

type Flag = Exclude<keyof KeyRules, "needs">;

export function keysThat(flag: Flag): StepKey[] {
  return KEY_RULES.filter(([, rules]) => rules[flag]).map(([key]) => key);
}

/** Whether any of the steps has a key with this flag. */
export function anyKey(steps: readonly EvidenceStep[], flag: Flag): boolean {
  return keysThat(flag).some((key) => steps.some((step) => step[key] !== undefined));
}
