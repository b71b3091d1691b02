import type { JSX } from "hono/jsx/jsx-runtime";
import type { Check } from "../../record/formats/check.ts";
import { CAUSES, LONGEST_NOTE, type Review } from "../../record/formats/review.ts";
import type { JudgedOutcome } from "../../record/formats/score.ts";
import { SCHEME_NAMES } from "../../serve/webhooks/schemes/choose.ts";
import { Status } from "../html/tables.tsx";
import { CAUSE_NAMES } from "../score-cells.ts";
import { outcomeName } from "../score-sections.ts";
import type { Change } from "./change.ts";

interface Field {
  field: Change["field"];
  id?: string;
  label: string;
  value: string | null | undefined;
}

export function Choice({
  field,
  id,
  label,
  value,
  options,
}: Field & { options: [value: string, name: string][] }): JSX.Element {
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
            checked={option === (value ?? "")}
            autocomplete="off"
          />
          {name}
        </label>
      ))}
    </fieldset>
  );
}

export function Note({ field, id, label, value, hint }: Field & { hint: string }): JSX.Element {
  return (
    <textarea
      data-field={field}
      data-id={id}
      aria-label={label}
      placeholder={hint}
      rows={1}
      maxlength={LONGEST_NOTE}
      autocomplete="off"
    >
      {`\n${value ?? ""}`}
    </textarea>
  );
}

export function OutcomeForm({
  outcome,
  check,
  whatToSee,
  review,
}: {
  outcome: JudgedOutcome;
  check?: Check;
  whatToSee?: string;
  review: Review;
}): JSX.Element {
  const id = String(outcome.id);
  const { status, note, agentsFault } = review.outcomes[id] ?? {};
  const options: [string, string][] = [
    ["pass", "Pass"],
    ["fail", "Fail"],
    ["undetermined", "Undetermined"],
    ["", check ? "As checked" : "Not judged"],
  ];
  return (
    <li>
      <h3>{outcomeName(outcome)}</h3>
      {whatToSee && <p class="note">{whatToSee}</p>}
      {check && (
        <p class="note">
          pdesk check: <Status status={check.status} /> {check.observed}
        </p>
      )}
      <Choice field="status" id={id} label={`Outcome ${id}`} value={status} options={options} />
      <Note field="outcomeNote" id={id} label={`Note on outcome ${id}`} value={note} hint="What you saw" />
      <label class="note">
        <input
          type="checkbox"
          data-field="agentsFault"
          data-id={id}
          checked={agentsFault}
          autocomplete="off"
        />
        A failure here is the agent's own mistake, and no page's
      </label>
    </li>
  );
}

export function CauseForm({
  id,
  number,
  review,
}: {
  id: string;
  number: number;
  review: Review;
}): JSX.Element {
  const { ruling, note } = review.causes[id] ?? {};
  const options: [string, string][] = [
    ...CAUSES.map((cause): [string, string] => [cause, CAUSE_NAMES[cause]]),
    ["not_an_iteration", "not an iteration"],
    ["", "not reviewed"],
  ];
  return (
    <>
      <Choice field="ruling" id={id} label={`Cause of failure ${number}`} value={ruling} options={options} />
      <Note field="causeNote" id={id} label={`Note on failure ${number}`} value={note} hint="Why" />
    </>
  );
}

export function FindingForm({
  id,
  number,
  review,
}: {
  id: string;
  number: number;
  review: Review;
}): JSX.Element {
  const { ruling, note } = review.findings[id] ?? {};
  const options: [string, string][] = [
    ["confirmed", "the page is at fault"],
    ["dismissed", "the page is right"],
    ["", "not reviewed"],
  ];
  return (
    <>
      <Choice
        field="finding"
        id={id}
        label={`Ruling on finding ${number}`}
        value={ruling}
        options={options}
      />
      <Note field="findingNote" id={id} label={`Note on finding ${number}`} value={note} hint="Why" />
    </>
  );
}

export function PeopleForm({ review }: { review: Review }): JSX.Element {
  const roles = [
    ["built", "Built by"],
    ["ran", "Run by"],
    ["judged", "Judged by"],
  ] as const;
  return (
    <>
      <div class="row">
        {roles.map(([role, label]) => (
          <label>
            {label}
            <input
              data-field={role}
              value={review.people[role]}
              maxlength={LONGEST_NOTE}
              autocomplete="off"
            />
          </label>
        ))}
      </div>
      <Note
        field="caveats"
        label="Caveats"
        value={review.caveats}
        hint="Caveats that a reader of these figures should know, one a line"
      />
    </>
  );
}

export function ReceiverForm(): JSX.Element {
  return (
    <form class="row">
      <label>
        Receiver's URL
        <input name="url" placeholder="http://localhost:3000/webhooks" />
      </label>
      <label>
        Secret, which is not saved
        <input name="secret" type="password" autocomplete="off" />
      </label>
      <label>
        Scheme
        <select name="scheme">
          {SCHEME_NAMES.map((scheme) => (
            <option>{scheme}</option>
          ))}
        </select>
      </label>
      <button type="submit" data-action="probe">
        Send the probes there
      </button>
    </form>
  );
}
