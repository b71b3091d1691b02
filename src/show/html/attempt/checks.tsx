import type { JSX } from "hono/jsx/jsx-runtime";
import { count } from "../../../system/text/plural.ts";
import { Status } from "../tables.tsx";
import { Quoted } from "./quoted.tsx";
import type { AttemptView, CheckView, Round } from "./read-view.ts";

/** Gives the address of a screenshot, so that a caller can embed it or copy it. */
export type PictureLink = (png: Uint8Array) => string;

export const embedded: PictureLink = (png) => `data:image/png;base64,${png.toBase64()}`;

interface Pictured {
  picture: PictureLink;
}

export function Checks({ view, picture }: { view: AttemptView } & Pictured): JSX.Element {
  const [latest] = view.rounds;
  if (!latest)
    return (
      <p class="note">
        {view.isVoid ? (
          "A void is not checked."
        ) : (
          <>
            Nothing has been checked. Run <code>pdesk check</code> on the app with <code>--trial</code>, or
            judge it in <code>pdesk review</code>.
          </>
        )}
      </p>
    );
  return (
    <>
      <RoundOfChecks round={latest} picture={picture} />
      <EarlierRounds view={view} picture={picture} />
    </>
  );
}

/** Those before a repair, or before the app was checked again. */
export function EarlierRounds({ view, picture }: { view: AttemptView } & Pictured): JSX.Element {
  return (
    <>
      {view.rounds.slice(1).map((round) => (
        <details>
          <summary>
            Earlier, in round {round.number}: {round.checks.filter(({ status }) => status === "pass").length}{" "}
            of {count(round.checks.length, "outcome")} passed
          </summary>
          <RoundOfChecks round={round} picture={picture} />
        </details>
      ))}
      {view.earlierRounds > 0 && (
        <p class="note">
          Left out: {count(view.earlierRounds, "round")} before these, in the attempt's checks folder.
        </p>
      )}
    </>
  );
}

function RoundOfChecks({ round, picture }: { round: Round } & Pictured): JSX.Element {
  return (
    <>
      <ol class="checks">
        {round.checks.map((check) => (
          <li>
            <div>
              <h3>
                {check.judge ? <Status status={check.status} /> : <span class="status">not judged</span>}{" "}
                {check.name}
              </h3>
              {check.judge === "review" && (
                <p class="note">
                  By a reviewer.
                  {check.checked &&
                    ` pdesk's own check said ${check.checked}${check.observed.start ? ":" : "."}`}
                </p>
              )}
              {check.observed.start && <Quoted class="words" text={check.observed} />}
            </div>
            <Shot check={check} picture={picture} />
          </li>
        ))}
      </ol>
      {round.hasUncovered && (
        <p class="note">
          Its screenshots are left out, since the pdesk that took them covered no secret. See them in{" "}
          <code>pdesk review</code>, or take new ones with <code>pdesk check</code>.
        </p>
      )}
      <Commands round={round} />
    </>
  );
}

/** It opens to its full size on a click or Enter. */
export function Shot({ check, picture }: { check: CheckView | undefined } & Pictured): JSX.Element | null {
  if (!check?.shot) return null;
  return (
    <details class="shot">
      <summary>
        <img src={picture(check.shot)} alt={`The app at outcome ${check.id}`} loading="lazy" />
      </summary>
    </details>
  );
}

export function Commands({ round }: { round: Round | undefined }): JSX.Element {
  const run = round?.commands.filter(({ status }) => status !== "skipped") ?? [];
  return (
    <>
      {run.length > 0 && (
        <details open={run.some(({ status }) => status === "fail")}>
          <summary>The app's own commands: {run.map(({ name }) => name).join(", ")}</summary>
          {run.map(({ name, status, command, said }) => (
            <>
              <p>
                <Status status={status} /> {name} {command && <code>{command}</code>}
              </p>
              <Quoted text={said} />
            </>
          ))}
        </details>
      )}
      {round?.warnings.map((warning) => (
        <p class="note">{warning}</p>
      ))}
    </>
  );
}
