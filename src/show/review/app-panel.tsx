import type { JSX } from "hono/jsx/jsx-runtime";
import type { Workbench } from "../../grade/workbench.ts";
import { ReceiverForm } from "./forms.tsx";

/** What a built-in scenario offers for trying its app. Other scenarios have neither. */
export interface AppAccess {
  bench: Workbench | undefined;
  howToStart: string | undefined;
}

export type RegionOf = (props: { name: string; as?: "div" | "span" | "ul" }) => JSX.Element;

/** The reviewer's means of trying the built app. */
export function AppPanel({ bench, Region }: { bench: Workbench | undefined; Region: RegionOf }): JSX.Element {
  return (
    <section>
      <h2>The app</h2>
      {bench ? (
        <>
          <p>
            A copy of the trial's world is at <code>{bench.url}</code>. Nothing done there is counted.{" "}
            {!bench.startsApp && "Start the app yourself."} <Region name="app" as="span" />
          </p>
          <p class="buttons">
            {bench.actions.map(({ label }) => (
              <button type="button" data-action="act" name="label" value={label}>
                {label}
              </button>
            ))}
          </p>
          <p id="act" class="note" role="status" />
          <h3>The sandbox's record of the newest job</h3>
          <Region name="record" as="ul" />
          <h3>Calls and deliveries, newest first</h3>
          <Region name="calls" as="ul" />
        </>
      ) : (
        <p>
          Start the app with its API as it was. For a trial that pdesk served, that is{" "}
          <code>pdesk serve --resume</code>.
        </p>
      )}
      <h3>Webhook probes</h3>
      <p class="note">
        Some are genuine, so the app may show them{bench && " as more news of its latest order"}.
      </p>
      {bench && <Region name="receivers" as="ul" />}
      <details open={!bench}>
        <summary>Another receiver</summary>
        <ReceiverForm />
      </details>
      <p id="probe" class="note" role="status" />
      <Region name="probes" />
    </section>
  );
}

/** For an app that has no API to serve and no webhooks to probe. */
export function StartPanel({ text }: { text: string }): JSX.Element {
  return (
    <section>
      <h2>The app</h2>
      <p>{text.split("`").map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</p>
    </section>
  );
}
