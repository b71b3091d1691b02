import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { BUILTINS } from "../builtin/index.ts";
import { auditDocs } from "../findings/audit.ts";
import { repositoryOf } from "../run/repository.ts";
import { joinedSpec } from "../serve/docs/openapi/joined.ts";
import { loadOpenApi } from "../serve/docs/openapi/load.ts";
import {
  type LoadedScenario,
  type LoadOptions,
  loadScenario,
  scenarioOfDocs,
} from "../serve/scenario/load.ts";
import { auditResult } from "../show/audit/result.ts";
import { auditAsSarif } from "../show/audit/sarif.ts";
import { auditAsMarkdown, auditForTerminal } from "../show/audit/sections.ts";
import { EXIT } from "../system/error.ts";
import { progress } from "../system/log.ts";
import { once } from "../system/once.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { nameList } from "../system/text/name-list.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { parseSend } from "./flag-values.ts";
import { hostInLlms, requireUrl, surveyDocs } from "./init/survey.ts";
import { formatOf, print, printJson } from "./output.ts";

const misuse = misuseOf("audit");

export default command({
  name: "audit",
  description: "Find wrong requests, samples and links in your docs, with no agent and no key",
  args: {
    scenario: {
      type: "positional",
      required: false,
      description: "A folder with a scenario.yaml, or a built-in scenario's name",
    },
    docs: textFlag(
      "folder|url",
      "In its place: a folder of Markdown, a built site's folder, or the site's URL",
    ),
    "docs-url": textFlag("url", "With --docs: where they are published, so that links there are checked too"),
    openapi: textFlag(
      "file",
      "With --docs: OpenAPI 3 or Swagger 2. Default: those that the docs name or hold",
    ),
    send: { type: "boolean", description: "Also send the docs' requests to the scenario's api.upstream" },
    "no-send": { type: "boolean", description: "Start no test server, and send nothing" },
    sdk: textFlag("npm:NAME|pypi:NAME|folder", "Hold the code samples against this SDK. May be repeated"),
    json: { type: "boolean", description: "Print JSON" },
    markdown: { type: "boolean", description: "Print Markdown" },
    sarif: { type: "boolean", description: "Print SARIF 2.1.0, for GitHub code scanning" },
  },
  repeatable: ["sdk"],
  examples: [
    "pdesk audit --docs ./docs --openapi openapi.yaml",
    "pdesk audit --docs ./docs --sdk npm:acme --sdk pypi:acme",
    "pdesk audit ./my-api --sarif > audit.sarif",
  ],
  async run(args, all) {
    const { scenario: name, docs, openapi, "docs-url": url } = args;
    if ((name === undefined) === (docs === undefined))
      throw misuse("audit needs either a scenario or --docs.");
    if (docs === undefined && (openapi ?? url) !== undefined)
      throw misuse("--openapi and --docs-url go with --docs. A scenario names its own.");
    const format = formatOf(args, ["json", "markdown", "sarif"]);
    const send = parseSend(all, misuse);
    if (send === "any" && docs !== undefined)
      throw misuse("--send needs a scenario that names a test server.");

    // The binary is built to optimise late, and here the same code runs for every page.
    Bun.unsafe.setJITPolicy(1);
    await using scratch = new AsyncDisposableStack();
    const options = { builtins: BUILTINS, spareFolder: once(() => scratch.use(scratchFolder()).path) };
    const scenario = await (docs === undefined
      ? loadScenario(name ?? "", options)
      : loadDocs({ docs, openapi, url }, options));
    const result = auditResult(await auditDocs(scenario, { send, sdks: all("sdk") }));

    if (format === "json") printJson(result);
    else if (format === "sarif")
      printJson(auditAsSarif(result, pathsInRepository(scenario.docs.folder ?? scenario.source.folder)));
    else print(format === "markdown" ? auditAsMarkdown(result) : auditForTerminal(result));
    return result.findings.some(({ status }) => status === "confirmed") ? EXIT.failed : EXIT.done;
  },
});

/** The scenario that `init` would write for these docs. */
async function loadDocs(
  given: { docs: string; openapi?: string; url?: string },
  options: LoadOptions,
): Promise<LoadedScenario> {
  requireUrl("--docs-url", given.url);
  const { kind, location, title, assets, llms, ...found } = surveyDocs(given.docs);
  const named = given.openapi === undefined ? found.openapi : resolve(given.openapi);
  const files = named === undefined ? found.heldOpenApi() : [named];
  if (given.openapi === undefined && files.length > 0)
    progress(`Holding requests against ${nameList(files.map((path) => relative(".", path)))}`);
  const [openapi, ...others] = files;
  const url = given.url ?? found.url ?? (llms && hostInLlms(llms));
  const docs = { [kind]: location, assets, llms, openapi, hosts: url ? [url] : [] };
  const scenario = await scenarioOfDocs(title, docs, options);
  const { describedApi: api } = scenario;
  const specs = await Promise.all(others.map(loadOpenApi));
  return { ...scenario, describedApi: api && { ...api, spec: joinedSpec(api.spec, specs) } };
}

/** Code scanning takes paths from the repository's root, and does not follow a symbolic link. */
function pathsInRepository(folder: string): (source: string) => string {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const root = repositoryOf(real(folder)) ?? real(".");
  return (source) => relative(root, real(join(folder, source))).replaceAll("\\", "/");
}
