import { relative } from "node:path";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { AppOrder, AppState } from "../../grade/review/app-runner.ts";
import type { Review } from "../../record/formats/review.ts";
import { SCHEME_NAMES } from "../../serve/webhooks/schemes/choose.ts";
import { publishable } from "../html/publishable.ts";
import { Prose } from "../html/section-block.tsx";
import { Status } from "../html/tables.tsx";
import { masked } from "../masked.ts";
import { probeName } from "../review-section.ts";
import type { AppAccess } from "./open-trial.ts";
import type { RegionOf } from "./regions.tsx";

const CALLS_SHOWN = 100;
const LONGEST_OUTPUT = 20_000;

const ORDERS: Record<AppOrder, string> = {
  start: "Start the app",
  restart: "Restart it, keeping what it wrote",
  afresh: "Start a new copy",
  keyless: "Start a new copy without its earlier keys",
  stop: "Stop the app",
};

/** The reviewer's means of trying the built app. */
export function AppPanel({ access, Region }: { access: AppAccess; Region: RegionOf }): JSX.Element {
  const { obstacle, scenarioFile, signing } = access;
  return (
    <section id="the-app">
      <h2>The app</h2>
      {obstacle ? (
        <p>
          <Prose text={masked(`${obstacle.message} ${obstacle.remedy}`)} />
        </p>
      ) : (
        <form>
          <div aria-live="polite">
            <Region name="appState" />
          </div>
          <Region name="appButtons" />
          <label class="command">
            <Region name="commandLabel" as="span" />
            <input name="command" autocomplete="off" spellcheck={false} />
          </label>
          <p id="app" class="note" role="status" />
          <Region name="appOutput" />
          {scenarioFile && (
            <p class="note">
              Starting it also runs the API and setup commands of <code>{relative(".", scenarioFile)}</code>,
              with your own rights.
            </p>
          )}
        </form>
      )}
      <Region name="sandbox" />
      <p id="act" class="note" role="status" />
      <Region name="traffic" />
      {signing?.scheme && <ProbePanel usual={signing.scheme} Region={Region} />}
    </section>
  );
}

function ProbePanel({ usual, Region }: { usual: string; Region: RegionOf }): JSX.Element {
  return (
    <>
      <h3>Webhook probes</h3>
      <Region name="receivers" />
      <details>
        <summary>Probe an address that you type</summary>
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
            <select name="scheme" autocomplete="off">
              {[...new Set([usual, ...SCHEME_NAMES])].map((scheme) => (
                <option>{scheme}</option>
              ))}
            </select>
          </label>
          <button type="submit" data-action="probe">
            Send the probes there
          </button>
        </form>
      </details>
      <p id="probe" class="note" role="status" />
      <Region name="probes" />
    </>
  );
}

/** The parts of the panel that change while the reviewer uses the app. */
export function appRegions(app: AppState, probes: Review["probes"]): Record<string, JSX.Element> {
  const output = publishable(app.output.join("\n")).slice(0, LONGEST_OUTPUT);
  return {
    appState: <Standing app={app} />,
    appButtons: <Buttons app={app} />,
    commandLabel: (
      <>{app.phase === "program" ? "Command to run in its folder" : "Start command, if not the usual one"}</>
    ),
    appOutput: (
      <>
        {output &&
          (app.phase === "running" ? (
            <details>
              <summary>What it printed last</summary>
              <pre>{output}</pre>
            </details>
          ) : (
            <pre>{output}</pre>
          ))}
      </>
    ),
    sandbox: <Sandbox app={app} />,
    traffic: <Traffic app={app} />,
    receivers: <Receivers app={app} />,
    probes: <Probes probes={publishable(probes)} />,
  };
}

function Standing({ app }: { app: AppState }): JSX.Element {
  const { phase, url, withheld, failure, exitCode, bench } = app;
  const sentences: Record<AppState["phase"], string> = {
    idle: "The app is not running. pdesk starts a copy, so the trial stays as it is.",
    building: "Bringing up the sandbox, and installing and building the app…",
    starting: "Starting…",
    running: "The app is running.",
    died: "The app has ended by itself.",
    stopped: "The app is stopped.",
    program:
      exitCode === undefined
        ? "This app is a program with no server. Its copy is ready for a command."
        : `The command ${exitCode === null ? "was stopped after a minute" : `ended with exit code ${exitCode}`}.`,
  };
  const keys = withheld?.length
    ? `This copy began without ${withheld.join(", ")}.`
    : "None of its files holds a key.";
  const taken = phase === "running" ? (bench?.enclosure.portsLostToCallers() ?? []) : [];
  const text = masked(failure ? `${failure.message} ${failure.remedy}` : sentences[phase]);
  return (
    <>
      <p class={failure || phase === "died" ? "alert" : undefined}>
        <Prose text={text} /> {phase === "running" && withheld && `${keys} `}
        {phase === "running" && (
          <a href={url} target="_blank" rel="noreferrer">
            Open the app at {url}
          </a>
        )}
      </p>
      {taken.length > 0 && (
        <p class="alert">
          pdesk has found another program on port {taken.join(" and ")}. While that runs, whatever the app's
          page asks of that port goes to it and not to the app.
        </p>
      )}
      {bench?.doubts.map((doubt) => (
        <p class="alert">{doubt}</p>
      ))}
    </>
  );
}

/** The first is the one that Enter presses. */
function Buttons({ app: { phase, bench } }: { app: AppState }): JSX.Element {
  const anew: AppOrder[] = bench?.workbench.keyFiles ? ["afresh", "keyless"] : ["afresh"];
  const offered: Record<AppState["phase"], AppOrder[]> = {
    idle: ["start"],
    building: ["start", "stop"],
    starting: ["start", "stop"],
    running: ["restart", ...anew, "stop"],
    died: ["restart", ...anew],
    stopped: ["restart", ...anew],
    program: ["restart", "afresh"],
  };
  const isBusy = phase === "building" || phase === "starting";
  return (
    <p class="buttons">
      {offered[phase].map((order) => (
        <button
          type="submit"
          data-action="app"
          name="order"
          value={order}
          disabled={isBusy && order === "start"}
        >
          {phase === "program" && order === "restart" ? "Run the command" : ORDERS[order]}
        </button>
      ))}
    </p>
  );
}

function Sandbox({ app: { bench } }: { app: AppState }): JSX.Element {
  const { url, actions = [], alert } = bench?.workbench ?? {};
  const warning = alert?.();
  return (
    <>
      {url && <h3>The sandbox</h3>}
      {url && (
        <p class="note">
          It is at <code>{url}</code>. Nothing done there is counted.
        </p>
      )}
      {warning && <p class="alert">{warning}</p>}
      {actions.length > 0 && (
        <p class="buttons">
          {actions.map(({ label }) => (
            <button type="button" data-action="act" name="label" value={label}>
              {label}
            </button>
          ))}
        </p>
      )}
    </>
  );
}

function Traffic({ app: { bench } }: { app: AppState }): JSX.Element {
  const { record, calls } = publishable({
    record: bench?.workbench.record?.() ?? [],
    calls: bench?.workbench.traffic?.().slice(0, CALLS_SHOWN) ?? [],
  });
  return (
    <>
      {record.length > 0 && <h3>What the sandbox holds</h3>}
      <ul class="record">
        {record.map((line) => (
          <li>{line}</li>
        ))}
      </ul>
      {calls.length > 0 && <h3>Calls and deliveries, newest first</h3>}
      <ul class="calls">
        {calls.map(({ at, text }) => (
          <li>
            <span class="quiet">{new Date(at).toTimeString().slice(0, 8)}</span> <code>{text}</code>
          </li>
        ))}
      </ul>
    </>
  );
}

function Receivers({ app: { bench, ownUrl } }: { app: AppState }): JSX.Element {
  const receivers = publishable(
    bench?.workbench.receivers?.(ownUrl).map(({ id, url, label }) => ({ id, url, label })) ?? [],
  );
  if (receivers.length === 0) return <p class="note">pdesk knows of no receiver of a running app.</p>;
  return (
    <>
      <p class="note">Some probes are genuine deliveries, so the app may show them as news.</p>
      {receivers.map(({ id, url, label }) => (
        <p>
          <button type="button" data-action="probe" name="receiver" value={id}>
            Send the probes
          </button>{" "}
          <code>{url}</code> <span class="quiet">{label}</span>
        </p>
      ))}
    </>
  );
}

function Probes({ probes }: Pick<Review, "probes">): JSX.Element {
  if (!probes) return <p class="note">None has been sent.</p>;
  return (
    <>
      <p>The answers of {probes.target}, which decide no outcome:</p>
      <table>
        {probes.results.map(({ name, status, observed }) => (
          <tr>
            <th scope="row">{probeName(name)}</th>
            <td>
              <Status status={status} />
            </td>
            <td>{observed}</td>
          </tr>
        ))}
      </table>
      <p class="note">A receiver that answers 200 and ignores a forgery is also right, so look at the app.</p>
    </>
  );
}
