import type { JSX } from "hono/jsx/jsx-runtime";
import { FITS } from "../../../record/formats/review.ts";
import { logSources } from "../../../record/log-sources.ts";
import { publishable } from "../../../show/html/publishable.ts";
import { Choice, Note } from "../../../show/review/forms.tsx";
import type { FitPanel } from "../../../show/review/session.ts";
import type { DiscoveryRecord } from "../format.ts";
import { readDiscovery } from "../record.ts";
import { FIT_NAMES, recordItems } from "./record.ts";

const OPTIONS: [string, string][] = [
  ...FITS.map((fit): [string, string] => [fit, FIT_NAMES[fit]]),
  ["", "not judged"],
];

/** What the review page adds for the trial with this log. Undefined for a trial that is not of discovery. */
export function fitPanelFor(log: string): FitPanel | undefined {
  const folder = logSources([log])[0]?.folder;
  const record = folder === undefined ? undefined : readDiscovery(folder);
  return record && (() => <DiscoveryPanel record={record} />);
}

/** The sealed record of a discovery trial, and beside it the reviewer's view of the fit. */
function DiscoveryPanel({ record }: { record: DiscoveryRecord }): JSX.Element {
  return (
    <div class="columns">
      <section>
        <h2>What the agent found and chose{record.hermetic && " (hermetic)"}</h2>
        <dl class="discovery">
          {recordItems(publishable(record), Infinity).map(([heading, ...lines]) => (
            <>
              <dt>{heading}</dt>
              {lines.map((line) => (
                <dd>{line}</dd>
              ))}
            </>
          ))}
        </dl>
      </section>
      <section>
        <h2>The fit</h2>
        <p class="note">
          Your own view, which changes nothing that is sealed. It is reported under the name in "Judged by",
          below.
        </p>
        <h3>How well does the choice fit the brief?</h3>
        <Choice field="choiceFit" label="Fit of the choice" options={OPTIONS} />
        {record.target && (
          <>
            <h3>How well does {record.target.name} fit it?</h3>
            <Choice field="targetFit" label="Fit of the target" options={OPTIONS} />
          </>
        )}
        <Note field="fitNote" label="Note on the fit" hint="Why" />
      </section>
    </div>
  );
}
