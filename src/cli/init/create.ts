import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { BUILTINS } from "../../builtin/index.ts";
import scriptTypes from "../../grade/steps/pdesk-types.txt" with { type: "text" };
import { scenarioJsonSchema } from "../../record/formats/scenario-parser.ts";
import { SNAPSHOT_FILE } from "../../serve/docs/load-corpus.ts";
import { loadOpenApi } from "../../serve/docs/openapi/load.ts";
import { basePathOf, operationsOf, serverUrlsOf } from "../../serve/docs/openapi/spec.ts";
import { loadScenario } from "../../serve/scenario/load.ts";
import { SCENARIO_FILE } from "../../serve/scenario/scenario-file.ts";
import { taskOf } from "../../serve/scenario/tasks.ts";
import { traceScenario } from "../../serve/scenario/trace.ts";
import type { InitResult } from "../../show/init.ts";
import { usageError, writing } from "../../system/error.ts";
import { asObject, asText, type JsonObject } from "../../system/json.ts";
import { isStream, readTextFile } from "../../system/text/text-file.ts";
import { appShapeOf, sdksOf } from "./codebase.ts";
import { type AppShape, draftOutcomes, namedOperations } from "./draft-outcomes.ts";
import { type ScenarioDraft, scenarioText } from "./scenario-text.ts";
import { hostInLlms, requireStarter, requireUrl, surveyDocs } from "./survey.ts";

const PREVIEW = /^https?:\/\/(localhost|127\.|\[::1\])/i;

const PIPED_COPIES = { openapi: "openapi.yaml", llms: "llms.txt" };
const PIPED_MIB = { openapi: 50, llms: 10 };

export interface InitRequest {
  folder: string;
  docs: string;
  docsUrl?: string;
  openapi?: string;
  llms?: string;
  mcp?: string;
  upstream?: string;
  command?: string;
  operations: readonly string[];
  starter?: string;
  /** Default: what the starter looks like, or a web app. */
  app?: AppShape["kind"];
}

/** Writes a scenario and proves it by loading and tracing it. If that fails, nothing is left behind. */
export async function initScenario(request: InitRequest): Promise<InitResult> {
  const { folder } = request;
  const file = join(folder, SCENARIO_FILE);
  const taken = [SCENARIO_FILE, "scenario.yml", SNAPSHOT_FILE].find((name) => existsSync(join(folder, name)));
  if (taken) {
    throw usageError(
      "scenario_exists",
      `${join(folder, taken)} already exists.`,
      "Edit it, name another folder, or pass --refresh alone to copy the site again.",
    );
  }
  const { draft, spec } = await firstDraft(request);
  const operations = namedOperations(request.operations, spec && operationsOf(spec));

  using undo = new DisposableStack();
  const created = writing(`to ${folder}`, () => mkdirSync(folder, { recursive: true }));
  if (created) undo.defer(() => rmSync(created, { recursive: true, force: true }));
  const save = (): void => writing(`to ${folder}`, () => writeFileSync(file, scenarioText(draft)));
  save();
  const before = new Set(readdirSync(folder));
  undo.defer(() => {
    const own = readdirSync(folder).filter(
      (name) => name === SCENARIO_FILE || (name.startsWith(SNAPSHOT_FILE) && !before.has(name)),
    );
    for (const name of own) rmSync(join(folder, name));
  });
  // The scenario cannot name a pipe, so it gets what came through one.
  for (const key of ["openapi", "llms"] as const) {
    const given = request[key];
    if (given === undefined || !isStream(given)) continue;
    const [copy, text] = [join(folder, PIPED_COPIES[key]), readTextFile(given, `--${key}`, PIPED_MIB[key])];
    writing(`to ${folder}`, () => writeFileSync(copy, text, { flag: "wx" }));
    undo.defer(() => rmSync(copy));
  }
  // Copying a site can take minutes, and a half-made scenario would stand in the way of the next try.
  const abandon = (): never => {
    undo.dispose();
    process.exit(130);
  };
  using listening = new DisposableStack();
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, abandon);
    listening.defer(() => void process.off(signal, abandon));
  }
  const scenario = await loadScenario(file, { builtins: BUILTINS });
  let trace = traceScenario(scenario);
  const starter = await taskOf(scenario).starter?.read();
  draft.app = appShapeOf(starter, request.app);
  if (starter) draft.sdks = sdksOf(starter, scenario);
  if (operations.length > 0) draft.outcomes = draftOutcomes(operations, scenario, trace, draft.app);
  save();
  if (operations.length > 0) trace = traceScenario(await loadScenario(file, { builtins: BUILTINS }));
  writeEditorFiles(folder);
  undo.move();
  return { ...trace, file, notes: notesOn(draft, spec ? basePathOf(spec) : "") };
}

/** Copies a scenario's site again, and those of its arms, and leaves its scenario.yaml as it is. */
export async function refreshScenario(folder: string): Promise<InitResult> {
  const file = join(folder, SCENARIO_FILE);
  const scenario = await loadScenario(file, { builtins: BUILTINS, refresh: true });
  const { docs, arms = [] } = scenario.source.config;
  const sites = new Set([docs?.site]);
  for (const [index, arm] of arms.entries()) {
    if (typeof arm === "string" || !arm.docs?.site || sites.has(arm.docs.site)) continue;
    sites.add(arm.docs.site);
    await scenario.withDocs({ docs: arm.docs, key: ["arms", index] });
  }
  writeEditorFiles(folder);
  const notes = sites.values().some(Boolean)
    ? []
    : ["Its docs are a source folder, which is read at each start, so there was nothing to copy."];
  return { ...traceScenario(scenario), file, notes };
}

/** The schema of scenario.yaml and the types for its scripts, where the folder lacks them. */
function writeEditorFiles(folder: string): void {
  const files = {
    "scenario.schema.json": `${JSON.stringify(scenarioJsonSchema(), null, 2)}\n`,
    "pdesk.d.ts": scriptTypes,
  };
  for (const [name, text] of Object.entries(files))
    if (!existsSync(join(folder, name)))
      writing(`to ${folder}`, () => writeFileSync(join(folder, name), text));
}

async function firstDraft(
  request: InitRequest,
): Promise<{ draft: ScenarioDraft; spec: JsonObject | undefined }> {
  requireUrl("--upstream", request.upstream);
  requireUrl("--mcp", request.mcp);
  requireUrl("--docs-url", request.docsUrl);
  if (request.starter !== undefined) requireStarter(request.starter, request.folder);
  const survey = surveyDocs(request.docs);
  const openapi = request.openapi ?? survey.openapi;
  const llms = request.llms ?? survey.llms;
  const spec = openapi === undefined ? undefined : await loadOpenApi(openapi);
  const near = (path: string): string => relative(request.folder, path).replaceAll("\\", "/") || ".";
  const docsUrl = request.docsUrl ?? survey.url ?? (llms && hostInLlms(llms));
  const draft: ScenarioDraft = {
    name: basename(resolve(request.folder)),
    title: asText(asObject(spec?.info).title) ?? survey.title,
    [survey.kind]: /^https?:/i.test(survey.location) ? survey.location : near(survey.location),
    docsHosts: docsUrl ? [docsUrl] : [],
    openapi: openapi && (isStream(openapi) ? PIPED_COPIES.openapi : near(openapi)),
    llms: llms && (isStream(llms) ? PIPED_COPIES.llms : near(llms)),
    mcp: request.mcp,
    assets: survey.assets.map(near),
    upstream: request.upstream,
    command: request.command,
    apiHosts: spec ? apiHostsOf(spec) : [],
    sdks: [],
    starter: request.starter && near(request.starter),
    app: { kind: "web" },
    outcomes: [],
  };
  return { draft, spec };
}

/** A host of the API's own is replaced whole. On a host that it shares with a website, only the API's path is. */
function apiHostsOf(spec: JsonObject): string[] {
  const holders = [spec, ...operationsOf(spec).filter(({ webhook }) => !webhook)];
  const urls = holders
    .flatMap(serverUrlsOf)
    .flatMap((url) => (/^https?:\/\//i.test(url) ? (URL.parse(url) ?? []) : []));
  return [
    ...new Set(
      urls.map(({ hostname, origin, pathname }) =>
        /api/i.test(hostname) ? origin : (origin + pathname).replace(/\/+$/, ""),
      ),
    ),
  ];
}

function notesOn(
  { upstream, command, apiHosts, docsHosts, folder, site = "", outcomes, starter, app, sdks }: ScenarioDraft,
  basePath: string,
): string[] {
  const hasApi = upstream !== undefined || command !== undefined;
  const notes = [
    "Rewrite the prompt in a customer's words, and say in it where test credentials come from.",
    outcomes.length === 0 &&
      "Add outcomes, or have an agent draft a whole task from a guide with `pdesk init DIR --from PAGE --agent claude`.",
    starter !== undefined &&
      `The prompt and the evidence treat the starter as --app ${app.kind}. If it is not, run init again in a new folder with that flag.`,
    sdks.length > 0 &&
      `docs.sdks names ${sdks.join(" and ")}, which the starter depends on and the docs use.`,
    ...outcomes.map(
      ({ pages, operations }) =>
        pages.length === 0 &&
        `No page that can be reached mentions ${operations[0]}, so its outcome is commented out.`,
    ),
    outcomes.some(({ evidence }) => evidence) &&
      `The drafted evidence only asks that each operation is called. Add what to ${app.kind === "web" ? "fill in and what the page must show" : "give the app and what it must answer"}.`,
    !hasApi &&
      "Set api.upstream or api.command. Until then only docs are served, and they still name the production API.",
    hasApi &&
      basePath !== "" &&
      `Calls reach the server as ${basePath}/…. If it wants them without that, as Prism does, set api.stripBasePath.`,
    hasApi &&
      apiHosts.length === 0 &&
      "Set api.hosts to the API's production URL, or agents will be sent there.",
    (folder !== undefined || PREVIEW.test(site)) &&
      docsHosts.length === 0 &&
      "Set docs.hosts to the docs' production URL, or links to it will lead agents out of the sandbox.",
  ];
  return notes.filter((note) => typeof note === "string");
}
