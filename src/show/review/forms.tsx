import type { JSX } from "hono/jsx/jsx-runtime";
import { CAUSES, LONGEST_NOTE } from "../../record/formats/review.ts";
import { CAUSE_NAMES } from "../score-cells.ts";
import type { Field } from "./fields.ts";

// No control here has a value. The page's script fills each from the saved review, and keeps it up to date.

interface Control {
  field: Field;
  id?: string;
  label: string;
}

type Options = [value: string, name: string][];

export function Choice({ field, id, label, options }: Control & { options: Options }): JSX.Element {
  return (
    <fieldset aria-label={label}>
      {options.map(([option, name]) => (
        <label>
          <input
            type="radio"
            name={`${field} ${id}`}
            data-field={field}
            data-id={id}
            value={option}
            autocomplete="off"
          />
          {name}
        </label>
      ))}
    </fieldset>
  );
}

export function Note({ field, id, label, hint }: Control & { hint: string }): JSX.Element {
  return (
    <textarea
      data-field={field}
      data-id={id}
      aria-label={label}
      placeholder={hint}
      rows={1}
      maxlength={LONGEST_NOTE}
      autocomplete="off"
    />
  );
}

export function OutcomeForm({
  id,
  isChecked,
  whatToSee,
}: {
  id: string;
  isChecked: boolean;
  whatToSee?: string;
}): JSX.Element {
  const options: Options = [
    ["pass", "Pass"],
    ["fail", "Fail"],
    ["undetermined", "Undetermined"],
    ["", isChecked ? "As checked" : "Not judged"],
  ];
  return (
    <div class="form">
      {whatToSee && <p class="note">To pass: {whatToSee}</p>}
      <Choice field="status" id={id} label={`Outcome ${id}`} options={options} />
      <Note field="outcomeNote" id={id} label={`Note on outcome ${id}`} hint="What you saw" />
      <label class="note">
        <input type="checkbox" data-field="agentsFault" data-id={id} value="true" autocomplete="off" />A
        failure here is the agent's own mistake, and no page's
      </label>
    </div>
  );
}

export function CauseForm({ id, number }: { id: string; number: number }): JSX.Element {
  const options: Options = [
    ...CAUSES.map((cause): Options[number] => [cause, CAUSE_NAMES[cause]]),
    ["not_an_iteration", "not an iteration"],
    ["", "not reviewed"],
  ];
  return (
    <div class="form">
      <Choice field="ruling" id={id} label={`Cause of failure ${number}`} options={options} />
      <Note field="causeNote" id={id} label={`Note on failure ${number}`} hint="Why" />
    </div>
  );
}

export function FindingForm({ id, number }: { id: string; number: number }): JSX.Element {
  const options: Options = [
    ["confirmed", "Confirm: the page is at fault"],
    ["dismissed", "Dismiss: the page is right"],
    ["", "Not reviewed"],
  ];
  return (
    <div class="form">
      <Choice field="finding" id={id} label={`Ruling on finding ${number}`} options={options} />
      <Note field="findingNote" id={id} label={`Note on finding ${number}`} hint="Why" />
    </div>
  );
}

export function PeopleForm(): JSX.Element {
  const roles = { built: "Built by", ran: "Run by", judged: "Judged by" };
  return (
    <>
      <div class="row">
        {Object.entries(roles).map(([role, label]) => (
          <label>
            {label}
            <input data-field={role} maxlength={LONGEST_NOTE} autocomplete="off" />
          </label>
        ))}
      </div>
      <Note
        field="caveats"
        label="Caveats"
        hint="Caveats that a reader of these figures should know, one a line"
      />
    </>
  );
}
