import { relative, resolve } from "node:path";
import type { DocsText } from "../../record/formats/docs-text.ts";
import {
  type ApiConfig,
  type DocsConfig,
  NO_DOCS,
  type ScenarioConfig,
} from "../../record/formats/scenario.ts";
import { usageError } from "../../system/error.ts";
import type { JsonObject } from "../../system/json.ts";
import { once } from "../../system/once.ts";
import { secretsInCommand, secretsInEnvironment } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { rememberKeyFiles } from "../../system/secrets/sources.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Corpus } from "../docs/corpus.ts";
import { type HostRule, rehoster, SANDBOX_ORIGIN } from "../docs/hosts.ts";
import { loadCorpus } from "../docs/load-corpus.ts";
import { joinedSpec } from "../docs/openapi/joined.ts";
import { loadOpenApi, originOf, type SpecFile } from "../docs/openapi/load.ts";
import { basePathOf, findOperation, type Operation, operationsOf } from "../docs/openapi/spec.ts";
import { decodePath, isWithin, prefixOf } from "../docs/paths.ts";
import { withholding } from "../docs/withhold.ts";
import type { Api, ApiContext } from "../sandbox/api.ts";
import { upstreamAddresses } from "../sandbox/proxy/addresses.ts";
import { apiProxy, type ProxyPlan } from "../sandbox/proxy/api-proxy.ts";
import { indexOperations } from "../sandbox/proxy/operations.ts";
import type { ApiLayout } from "../sandbox/proxy/ownership.ts";
import type { Scenario } from "../sandbox/scenario.ts";
import { type BuiltinApis, graderIdOf, type Mock, mockOf, referenceOf } from "./builtin.ts";
import { type DocsVariant, docsSourceOf } from "./docs-source.ts";
import { skillAndInstructionPaths, skillsNamed } from "./installs.ts";
import { namesDocs } from "./named-paths.ts";
import { EVAL_DATA, pathFrom, readScenarioFile, type ScenarioSource, type Source } from "./scenario-file.ts";
import { loadTasks, type ScenarioTask } from "./tasks.ts";

export interface LoadOptions {
  builtins: BuiltinApis;
  /** Takes the snapshot of a site again. */
  refresh?: boolean;
  /** Where to take a snapshot, so that nothing is written into the scenario's folder. */
  spareFolder?(): string;
  /** Where another version has the files of the docs, and how it publishes them. The tasks and the API are read from their own places. */
  docsAt?(path: string): string;
  /** The paths by which that version names its docs, where they are not today's. */
  places?: DocsPlaces;
}

export type DocsPlaces = Pick<
  DocsConfig,
  "folder" | "openapi" | "llms" | "skills" | "assets" | "exclude" | "redirects" | "nav"
>;

export function withPlaces(config: ScenarioConfig, places: DocsPlaces | undefined): ScenarioConfig {
  return places && config.docs ? { ...config, docs: { ...config.docs, ...places } } : config;
}

export interface LoadedScenario extends Scenario {
  source: ScenarioSource;
  /** Those of its OpenAPI file. */
  operations(): readonly Operation[];
  /** Where its docs come from, with whole paths. */
  docs: DocsConfig;
  /** Where the sandbox has the paths of a test server. */
  apiLayout?: ApiLayout;
  /** The files that its OpenAPI descriptions were read from. */
  specFiles: SpecFile[];
  /** There is at least one. `taskOf` and `tasksOf` choose among them. */
  tasks: ScenarioTask[];
  /** Where in the sandbox a request leads that a trial sends to a production host. */
  productionHosts: { api: readonly HostRule[]; docs: readonly HostRule[] };
  /** The folders whose files the agent is given. */
  shownFolders: readonly string[];
  /** Where the API's paths begin, on a test server that pdesk does not start. */
  standingApiUrl?: string;
  /** The same scenario with other docs. */
  withDocs(variant: DocsVariant): Promise<LoadedScenario>;
}

/** A scenario by its folder, its file, or the name of a built-in one. */
export async function loadScenario(name: string, options: LoadOptions): Promise<LoadedScenario> {
  const written = await readScenarioFile(name);
  const { docsAt } = options;
  const source: ScenarioSource = {
    ...written,
    config: withPlaces(written.config, options.places),
    onDisk: (key, path, kind) =>
      written.onDisk(key, docsAt && namesDocs(key) ? docsAt(pathFrom(written.folder, path)) : path, kind),
  };
  if (!source.builtIn) rememberSecretsOf(source);
  const mock = await mockOf(source, options.builtins);
  const grader = await graderIdOf(source, options.builtins);
  const tasks = loadTasks(source, grader && referenceOf(source, grader, options.builtins));
  return assemble({ source, mock, grader, tasks }, {}, options);
}

/** A scenario that has no file, and only docs. Their paths are whole. */
export function scenarioOfDocs(
  name: string,
  docs: Partial<DocsConfig>,
  options: LoadOptions,
): Promise<LoadedScenario> {
  const file: Source<ScenarioConfig> = {
    config: { format: 1, name, docs: { ...NO_DOCS, ...docs }, outcomes: [], errors: [] },
    folder: docs.folder ?? ".",
    onDisk: (_key, path) => path,
    mistake: (key, problem, remedy) => usageError("usage", `${key.join(".")} ${problem}.`, remedy),
  };
  const source = { ...file, builtIn: false, tasks: [{ ...file, config: { prompt: "", outcomes: [] } }] };
  return assemble(
    { source, mock: undefined, tasks: loadTasks(source, undefined) },
    {},
    { ...options, refresh: true },
  );
}

/** Its commands run in its folder, where they may read a `.env` file, and then print what they read. */
function rememberSecretsOf({
  folder,
  config: { api, docs, setup, teardown, arms = [] },
}: ScenarioSource): void {
  for (const arm of arms) {
    const variables = Object.entries(typeof arm === "string" ? {} : (arm.env ?? {}));
    remember(variables.flatMap(([name, value]) => secretsInEnvironment({ [name]: String(value) })));
  }
  const lines = [api?.command, api?.upstream, docs?.site, docs?.mcp, setup, teardown];
  remember(lines.flatMap((line) => secretsInCommand(line ?? "")));
  rememberKeyFiles(folder);
}

/** What is the same whatever the docs. */
type Common = Pick<LoadedScenario, "source" | "grader" | "tasks"> & { mock: Mock | undefined };

async function assemble(common: Common, variant: DocsVariant, options: LoadOptions): Promise<LoadedScenario> {
  const { source, mock, grader, tasks } = common;
  const { config, folder, builtIn, onDisk } = source;
  const { refresh = false, docsAt = (path: string): string => path } = options;
  const docsSource = docsSourceOf(source, variant, skillAndInstructionPaths(source).map(docsAt));
  const { docs } = docsSource;
  const api = config.api && {
    ...config.api,
    files: config.api.files && onDisk(["api", "files"], config.api.files, "folder"),
  };

  const spec = docs.openapi ? await loadOpenApi(docs.openapi) : mock?.openApiDocument();
  const {
    corpus,
    siteUrl,
    otherSpecs = [],
  } = await loadCorpus({
    ...docsSource,
    scenarioFolder: docsAt(folder),
    title: config.title ?? config.name,
    summary: config.summary,
    openapi: spec && { spec, single: mock !== undefined },
    refresh,
    spareFolder: options.spareFolder,
  });

  const proxied = api?.upstream || api?.command ? api : undefined;
  const placement = proxied && apiPlacement(proxied, spec, corpus);
  const servers = placement && [{ url: SANDBOX_ORIGIN + placement.mount + placement.basePath }];
  const skillsKey = [...(variant.docs?.skills ? (variant.key ?? []) : []), "docs", "skills"];
  if (docs.skills) corpus.skills = skillsNamed({ source, docs }, skillsKey, docs.skills);
  addMachineDocs(corpus, spec && servers ? { ...spec, servers } : spec, docs);
  const docsRules = docsHostRules(docs, siteUrl, corpus.root);
  const apiRules = placement
    ? proxied.hosts.map((url) => ({ url, to: placement.mount + prefixOf(url) }))
    : [];

  const operations = once(() => (spec ? operationsOf(spec) : []));
  if (docs.openapi) refuseUnknownOperations(source, operations);
  const idOf = (name: string): string => operationId(name, operations);
  const described = once(() => joinedSpec(spec ?? {}, otherSpecs));
  const { setup, teardown } = config;
  const builtSite = docs.site && !/^https?:\/\//i.test(docs.site) ? resolve(folder, docs.site) : undefined;
  const ofTasks = tasks.flatMap((task) => [
    task.source.folder,
    task.starter?.folder,
    task.reference,
    ...task.wrong,
  ]);
  const own = [
    ...new Set([folder, docs.folder, builtSite, docs.openapi, docs.llms, docsSource.edits, ...ofTasks]),
    ...skillAndInstructionPaths(source),
  ];
  const backend = { api: proxied, layout: placement, setup, teardown, folder: builtIn ? undefined : folder };
  return {
    ...{ source, docs, operations, grader, apiLayout: placement },
    specFiles: [spec ?? {}, ...otherSpecs].flatMap((each) => originOf(each)?.files ?? []),
    name: config.name,
    file: source.file,
    runtimePrompt: mock && config.runtimePrompt,
    tasks: tasks.map((task) => ({
      ...task,
      outcomes: task.outcomes.map((outcome) => ({ ...outcome, operations: outcome.operations.map(idOf) })),
    })),
    errors: config.errors.map((known) => ({ ...known, operation: known.operation && idOf(known.operation) })),
    corpus: withholding(corpus, variant.withheld ?? []),
    ownIndex: ownIndexOf(corpus, docs),
    describedApi: spec && {
      get spec() {
        return described();
      },
      hosts: api?.hosts ?? [],
      basePath: api?.basePath?.replace(/\/+$/, ""),
      otherPaths: api?.paths.map((path) => path.replace(/\/$/, "")),
      isMock: mock !== undefined && !docs.openapi,
    },
    withheld: variant.withheld,
    digest: digestOf(config),
    sources: builtIn ? [] : own.flatMap((path) => (path && !path.startsWith(EVAL_DATA) ? path : [])),
    servesAnything: config.docs !== undefined || api !== undefined,
    shownFolders: [
      docs.folder,
      builtSite,
      docsSource.edits,
      ...docs.assets,
      ...skillAndInstructionPaths(source),
    ].filter((path) => path !== undefined),
    strict: docs.strict,
    docsMcp: docs.mcp,
    rehost: rehoster([...docsRules, ...apiRules]),
    productionHosts: {
      // An SDK may also call a path beside the base path, as it does to sign in.
      api: placement ? proxied.hosts.map((url) => ({ url: new URL(url).origin, to: placement.mount })) : [],
      docs: [...docsRules, ...rootRules(docsRules, corpus)],
    },
    baseUrl:
      api?.baseUrlVariable === undefined
        ? undefined
        : {
            variable: api.baseUrlVariable,
            path: (placement?.mount ?? "") + (api.hosts[0] ? prefixOf(api.hosts[0]) : ""),
          },
    startApi: mock?.startApi ?? (placement && proxiedApi(proxied, { ...placement, spec }, corpus)),
    openBackend:
      (proxied ?? setup ?? teardown)
        ? async (setting) => (await import("./backend.ts")).openBackend(backend, setting)
        : undefined,
    standingApiUrl:
      proxied?.upstream && !proxied.command && placement
        ? upstreamAddresses(placement, proxied.upstream, proxied.stripBasePath).root
        : undefined,
    withDocs: (other) => assemble(common, other, options),
  };
}

/** Gives the docs their OpenAPI file, and makes their digest cover it, their skills and a llms.txt of the user's own. */
function addMachineDocs(corpus: Corpus, spec: JsonObject | undefined, { llms }: DocsConfig): void {
  if (spec) {
    corpus.openapi = once(() => JSON.stringify(spec));
    corpus.digest = Bun.SHA256.hash(corpus.digest + corpus.openapi(), "hex");
  }
  if (llms) corpus.digest = Bun.SHA256.hash(corpus.digest + corpus.llms, "hex");
  for (const { digest } of corpus.skills ?? [])
    corpus.digest = Bun.SHA256.hash(corpus.digest + digest, "hex");
}

function ownIndexOf({ llms: served }: Corpus, { folder, llms }: DocsConfig): DocsText | undefined {
  if (served === undefined) return undefined;
  const pages = ["/llms.txt"];
  if (!folder || !llms) return { source: null, pages, text: served };
  const source = relative(folder, llms).replaceAll("\\", "/");
  return { source, pages, text: readTextFile(llms, "docs.llms", 10) };
}

/** Where in the sandbox each production URL of the docs leads. */
function docsHostRules({ hosts, mcp }: DocsConfig, siteUrl: string | undefined, root: string): HostRule[] {
  return [
    ...(mcp ? [{ url: mcp, to: "/mcp" }] : []),
    ...[...hosts, ...(siteUrl ? [siteUrl] : [])].flatMap((url) => [
      { url, to: root },
      { url: `${url.replace(/\/+$/, "")}/mcp`, to: mcp ? "/mcp" : `${root}/mcp` },
    ]),
  ];
}

/** A page's own links begin with the sandbox's root, and a reader adds them to the host that it came by. */
function rootRules(rules: readonly HostRule[], { root, pages }: Corpus): HostRule[] {
  if (root === "" || pages.some(({ path }) => isWithin(path, root + root))) return [];
  return rules
    .filter(({ to }) => to === root)
    .map(({ url }) => ({ url: new URL(url).origin + root, to: root }));
}

/** The log names an operation by its id, and a scenario may name it by verb and path. */
function operationId(name: string, operations: LoadedScenario["operations"]): string {
  return (name.includes(" ") ? findOperation(operations(), name)?.id : undefined) ?? name;
}

function refuseUnknownOperations(
  { config, mistake }: ScenarioSource,
  operations: LoadedScenario["operations"],
): void {
  for (const [index, { operation }] of config.errors.entries()) {
    if (!operation || operations().some(({ id }) => id === operationId(operation, operations))) continue;
    const remedy = "Give its operationId, or its verb and path.";
    throw mistake(["errors", index, "operation"], "is not in the OpenAPI file", remedy);
  }
}

/**
 * Adding a wrong app, or a `grader` that only repeats the scenario's name or its mock, makes no new experiment.
 * Each task of a suite has a digest of its own, so that runs of different tasks can be put together.
 */
function digestOf(config: ScenarioConfig): string {
  const isImplied = config.grader === config.name || config.grader === config.api?.mock;
  const counted = { ...config, ...(isImplied && { grader: undefined }), wrong: undefined, tasks: undefined };
  return Bun.SHA256.hash(JSON.stringify(counted), "hex");
}

const SPARE_MOUNT = "/__api";

/** The API keeps its own paths, unless one of them is also the docs': it then moves aside, and its hosts with it. */
function apiPlacement(config: ApiConfig, spec: JsonObject | undefined, corpus: Corpus): ApiLayout {
  const operations = spec ? operationsOf(spec) : [];
  const basePath = (config.basePath ?? (spec ? basePathOf(spec) : "")).replace(/\/+$/, "");
  const index = indexOperations(operations);
  const byBase = new Map<string, Operation[]>();
  for (const operation of operations)
    for (const server of operation.servers)
      byBase.getOrInsert(basePathOf({ servers: [server] }), []).push(operation);
  byBase.delete(basePath);
  const docsPaths = [
    "/llms.txt",
    "/mcp",
    corpus.root,
    ...corpus.pages.map(({ path }) => path.replace(/\.html$/, "")),
  ];
  const collides = docsPaths.some(
    (path) => path.length > 1 && isWithin(path, basePath) && index.hasPath(path.slice(basePath.length)),
  );
  const mount = config.mount?.replace(/\/+$/, "") ?? (collides ? SPARE_MOUNT : "");
  return {
    index,
    described: operations.length + config.paths.length > 0,
    basePath,
    mount,
    docsRoot: corpus.root,
    paths: config.paths,
    otherBases: new Map(byBase.entries().map(([base, own]) => [base, indexOperations(own)])),
  };
}

function proxiedApi(
  config: ApiConfig,
  layout: ApiLayout & Pick<ProxyPlan, "spec">,
  corpus: Corpus,
): (context: ApiContext) => Promise<Api> {
  return async (context) => {
    const isDocs = (path: string): boolean => {
      const entry = corpus.at(decodePath(path));
      return entry !== undefined && (path === "/" || "page" in entry || "asset" in entry);
    };
    const proxy = apiProxy(
      { ...layout, upstream: context.upstream ?? "", stripBasePath: config.stripBasePath, isDocs },
      context,
    );
    return { ...proxy, [Symbol.asyncDispose]: async () => undefined };
  };
}
