import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { UnseenCalls } from "../../record/formats/check.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { MIB } from "../../system/http/body.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import type { BuiltApp, FailedStart, RunningApp } from "../app/app.ts";
import type { GradingSandbox } from "./sandbox.ts";

const LARGEST_FILE = 256 * MIB;
const PROSE = /\.(md|mdx|txt|rst|log|map)$/i;
const PACKAGES = /(^|\/)(node_modules|site-packages|vendor|\.venv)\/|(^|\/)[\w-]*[.-]lock(\.\w+)?$/;
const FAILED_CALL =
  /ENOTFOUND|EAI_AGAIN|ECONN|ETIMEDOUT|fetch failed|connect|resol(ve|ution)|no such host|not known|timed? ?out|certificate|unauthori[sz]ed|forbidden|authenticat|api[ _]key|\b(status|HTTP)\D{0,12}[45]\d\d\b/i;
const ADDRESS = /https?:\/\/(?!www\.w3\.org)[\w.-]+(:\d+)?/g;

/**
 * Why the sandbox may not have seen all of the app's calls. An SDK has its host built in, so the
 * app's packages are searched too. An app that has packages and makes no call is given the doubt, as a package may
 * put its host together.
 */
export function findProxyBypass(
  app: BuiltApp,
  scenario: LoadedScenario,
  sandbox: GradingSandbox,
  running: RunningApp | FailedStart | undefined,
): UnseenCalls | undefined {
  const { api } = scenario.source.config;
  if (!scenario.startApi) return undefined;
  const direct = [...(api?.hosts ?? []), ...(api?.upstream ? [api.upstream] : [])].map(
    (url) => new URL(url).host,
  );
  const isSilent = sandbox.calls.length === 0;
  const ownPorts = running?.started ? running.listeners().map(({ port }) => port) : [];
  // An app that calls the API as it starts may die of not reaching it. Any other death is its own.
  if (running?.started === false && !(isSilent && FAILED_CALL.test(running.step.output.join("\n"))))
    return undefined;
  let elsewhere: UnseenCalls | undefined;
  const { port } = sandbox;
  for (const entry of readdirSync(app.folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isFile() || PROSE.test(path) || statSync(path).size > LARGEST_FILE) continue;
    const name = relative(app.folder, path);
    // An SDK always names its host. One that has been told another, and whose calls arrive, has used that.
    if (!isSilent && scenario.baseUrl && PACKAGES.test(name)) continue;
    const bytes = readFileSync(path);
    const host = direct.find((each) => bytes.includes(each));
    if (host) return { code: "names_api_host", file: name, host };
    if (!isSilent || elsewhere || PACKAGES.test(name)) continue;
    const other = bytes
      .toString("latin1")
      .match(ADDRESS)
      ?.map((address) => URL.parse(address))
      .find(
        (url) =>
          url && !(isLoopbackHost(url.hostname) && [0, sandbox.port, ...ownPorts].includes(Number(url.port))),
      );
    elsewhere = other ? { code: "names_other_origin", port, file: name, origin: other.origin } : undefined;
  }
  if (!isSilent) return undefined;
  if (elsewhere) return elsewhere;
  const usesPackages = app.steps.some(({ name, status }) => name !== "start" && status === "pass");
  return usesPackages ? { code: "packages_may_call", port } : undefined;
}
