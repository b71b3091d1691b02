import { resolve } from "node:path";
import type { ScenarioConfig } from "../../record/formats/scenario.ts";
import { once } from "../../system/once.ts";
import { secretsInCommand, secretsInEnvironment } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { rememberKeyFiles } from "../../system/secrets/sources.ts";
import { type HostRule, rehoster, SANDBOX_ORIGIN } from "../docs/hosts.ts";
import { loadCorpus } from "../docs/load-corpus.ts";
import { loadOpenApi } from "../docs/openapi/load.ts";
import { findOperation, type Operation, operationsOf } from "../docs/openapi/spec.ts";
import { prefixOf } from "../docs/paths.ts";
import { withholding } from "../docs/withhold.ts";
import { upstreamAddresses } from "../sandbox/proxy/addresses.ts";
import type { Scenario } from "../sandbox/scenario.ts";
import { type BuiltinApis, graderIdOf, mockOf, referenceOf } from "./builtin.ts";
import { type DocsVariant, docsSourceOf } from "./docs-source.ts";
import { apiPlacement, proxiedApi } from "./proxied-api.ts";
import { EVAL_DATA, readScenarioFile, type ScenarioSource } from "./scenario-file.ts";

export { EVAL_DATA, SCENARIO_FILE } from "./scenario-file.ts";

export interface LoadOptions {
  builtins: BuiltinApis;
  /** Takes the snapshot of a site again. */
  refresh?: boolean;
  onProgress(text: string): void;
}

export interface LoadedScenario extends Scenario {
  source: ScenarioSource;
  /** Those of its OpenAPI file. */
  operations(): readonly Operation[];
  /** The folder of an app that passes. */
  reference?: string;
  /** Where the API's paths begin, on a test server that pdesk does not start. */
  standingApiUrl?: string;
  /** The same scenario with other docs. */
  withDocs(variant: DocsVariant): Promise<LoadedScenario>;
}

/** A scenario by its folder, its file, or the name of a built-in one. */
export async function loadScenario(name: string, options: LoadOptions): Promise<LoadedScenario> {
  const source = await readScenarioFile(name);
  if (!source.builtIn) rememberSecretsOf(source);
  return assemble(source, {}, options);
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

async function assemble(
  source: ScenarioSource,
  variant: DocsVariant,
  options: LoadOptions,
): Promise<LoadedScenario> {
  const { config, folder, builtIn, onDisk, mistake } = source;
  const { builtins, refresh = false, onProgress } = options;
  const docsSource = docsSourceOf(source, variant);
  const { docs } = docsSource;
  const api = config.api && {
    ...config.api,
    files: config.api.files && onDisk(["api", "files"], config.api.files, "folder"),
  };
  const mock = await mockOf(source, builtins);
  const grader = await graderIdOf(source, builtins);
  const reference = config.reference
    ? onDisk(["reference"], config.reference, "folder")
    : grader && referenceOf(source, grader, builtins);

  const spec = docs.openapi ? await loadOpenApi(docs.openapi) : mock?.openApiDocument();
  const { corpus, siteUrl } = await loadCorpus({
    ...docsSource,
    scenarioFolder: folder,
    title: config.title ?? config.name,
    summary: config.summary,
    openapi: spec && { spec, single: mock !== undefined },
    refresh,
    onProgress,
  });

  const proxied = api?.upstream || api?.command ? api : undefined;
  const placement = proxied && apiPlacement(proxied, spec, corpus);
  const docsUrls = [...docs.hosts, ...(siteUrl ? [siteUrl] : [])];
  const rules: HostRule[] = [
    ...(docs.mcp ? [{ url: docs.mcp, to: "/mcp" }] : []),
    ...docsUrls.flatMap((url) => [
      { url, to: corpus.root },
      { url: `${url.replace(/\/+$/, "")}/mcp`, to: docs.mcp ? "/mcp" : `${corpus.root}/mcp` },
    ]),
    ...(placement ? proxied.hosts.map((url) => ({ url, to: placement.mount + prefixOf(url) })) : []),
  ];
  if (spec) {
    const servers = placement && [{ url: SANDBOX_ORIGIN + placement.mount + placement.basePath }];
    corpus.openapi = once(() => JSON.stringify(servers ? { ...spec, servers } : spec));
    corpus.digest = Bun.SHA256.hash(corpus.digest + corpus.openapi(), "hex");
  }
  if (docs.llms) corpus.digest = Bun.SHA256.hash(corpus.digest + corpus.llms, "hex");

  const operations = once(() => (spec ? operationsOf(spec) : []));
  // The log names an operation by its id, and a scenario may name it by verb and path.
  const idOf = (name: string): string =>
    (spec && name.includes(" ") ? findOperation(operations(), name)?.id : undefined) ?? name;
  for (const [index, { operation }] of config.errors.entries()) {
    if (operation && docs.openapi && spec && !operations().some(({ id }) => id === idOf(operation)))
      throw mistake(
        ["errors", index, "operation"],
        "is not in the OpenAPI file",
        "Give its operationId, or its verb and path.",
      );
  }
  const { setup, teardown } = config;
  const builtSite = docs.site && !/^https?:\/\//i.test(docs.site) ? resolve(folder, docs.site) : undefined;
  const own = [folder, docs.folder, builtSite, docs.openapi, docs.llms, docsSource.edits, reference];
  const backend = { api: proxied, layout: placement, setup, teardown, folder: builtIn ? undefined : folder };
  return {
    ...{ source, operations, reference, grader },
    name: config.name,
    prompt: config.prompt,
    runtimePrompt: mock && config.runtimePrompt,
    outcomes: config.outcomes.map(({ evidence: _, ...outcome }, index) => ({
      id: index + 1,
      ...outcome,
      operations: outcome.operations.map(idOf),
    })),
    errors: config.errors.map((known) => ({ ...known, operation: known.operation && idOf(known.operation) })),
    corpus: withholding(corpus, variant.withheld ?? []),
    withheld: variant.withheld,
    digest: digestOf(config),
    sources: builtIn ? [] : own.flatMap((path) => (path && !path.startsWith(EVAL_DATA) ? path : [])),
    servesAnything: config.docs !== undefined || api !== undefined,
    strict: docs.strict,
    docsMcp: docs.mcp,
    rehost: rehoster(rules),
    baseUrl:
      api?.baseUrlVariable === undefined
        ? undefined
        : {
            variable: api.baseUrlVariable,
            path: (placement?.mount ?? "") + (api.hosts[0] ? prefixOf(api.hosts[0]) : ""),
          },
    startApi: mock?.startApi ?? (placement && proxiedApi(proxied, placement, corpus)),
    openBackend:
      (proxied ?? setup ?? teardown)
        ? async (setting) => (await import("./backend.ts")).openBackend(backend, setting)
        : undefined,
    standingApiUrl:
      proxied?.upstream && !proxied.command && placement
        ? upstreamAddresses(placement, proxied.upstream, proxied.stripBasePath).root
        : undefined,
    withDocs: (other) => assemble(source, other, options),
  };
}

/** A `grader` that only repeats the scenario's name or its mock is left out, so that adding it makes no new experiment. */
function digestOf(config: ScenarioConfig): string {
  const isImplied = config.grader === config.name || config.grader === config.api?.mock;
  return Bun.SHA256.hash(JSON.stringify(isImplied ? { ...config, grader: undefined } : config), "hex");
}
