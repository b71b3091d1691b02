import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { UnseenCalls } from "../../record/formats/check.ts";
import { MIB } from "../../system/http/body.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { addressesOf } from "../../system/process/network/addresses.ts";
import type { BuiltApp, FailedStart, RunningApp } from "../app/app.ts";
import type { GradingContext } from "../grader.ts";
import type { GradingSandbox } from "./sandbox.ts";

const LARGEST_FILE = 256 * MIB;
const PROSE = /\.(md|mdx|txt|rst|log|map)$/i;
const PACKAGES = /(^|\/)(node_modules|site-packages|vendor|\.venv)\/|(^|\/)[\w-]*[.-]lock(\.\w+)?$/;
const FAILED_CALL =
  /ENOTFOUND|EAI_AGAIN|ECONN|ETIMEDOUT|fetch failed|connect|resol(ve|ution)|no such host|not known|timed? ?out|certificate|unauthori[sz]ed|forbidden|authenticat|api[ _]key|\b(status|HTTP)\D{0,12}[45]\d\d\b/i;
const ADDRESS = /https?:\/\/(?!www\.w3\.org)[\w.-]+(:\d+)?/g;

/** An app that has been through its outcomes. */
export interface TriedApp {
  built: BuiltApp;
  /** Undefined for a program. */
  running: RunningApp | FailedStart | undefined;
  /** The closed hosts that it asked for once it was built. */
  refusedHosts: readonly string[];
}

/** Why the sandbox may not have seen all of the app's calls. */
export function findProxyBypass(
  { scenario, build }: GradingContext,
  sandbox: GradingSandbox,
  app: TriedApp,
): UnseenCalls | undefined {
  if (!scenario.startApi) return undefined;
  const { enclosure, production, calls, port } = sandbox;
  const { api } = scenario.source.config;
  const apiUrls = [...(api?.hosts ?? []), ...(api?.upstream ? [api.upstream] : [])].map(
    (url) => new URL(url),
  );
  const isSilent = calls.length === 0;

  const [distrusted] = production.distrusted();
  if (distrusted) return { code: "certificate_refused", host: distrusted };
  const closed = app.refusedHosts.find((host) => isSilent || apiUrls.some((url) => url.hostname === host));
  if (closed) return { code: "host_closed", host: closed };

  // All that follows is a guess, for addresses whose callers the trial's network would not have noticed.
  const { built, running } = app;
  // An app that calls the API as it starts may die of not reaching it. Any other death is its own.
  if (running?.started === false && !(isSilent && FAILED_CALL.test(running.step.output.join("\n"))))
    return undefined;
  const isUnwatched = (url: URL): boolean => {
    if (!enclosure.ownNetwork) return true;
    if (addressesOf(url.href).some((address) => enclosure.isOpen(address.host, address.port))) return true;
    // A closed port of this machine is silent. An agent that worked in such a network has found that out itself.
    return !build && isLoopbackHost(url.hostname) && !production.covers(url.href);
  };
  const hosts = apiUrls.filter(isUnwatched).map(({ host }) => host);
  const looksElsewhere = isSilent && !(enclosure.ownNetwork && build);
  const ownPorts = [0, port, ...(running?.started ? running.listeners().map((socket) => socket.port) : [])];
  const isElsewhere = (url: URL): boolean =>
    isLoopbackHost(url.hostname)
      ? !ownPorts.includes(Number(url.port)) && isUnwatched(url)
      : !enclosure.ownNetwork;

  let elsewhere: UnseenCalls | undefined;
  for (const [file, path] of hosts.length > 0 || looksElsewhere ? codeFilesOf(built) : []) {
    const isPackage = PACKAGES.test(file);
    // An SDK always names its host. One that has been led to the sandbox, and whose calls arrive, has used that.
    if (isPackage && (hosts.length === 0 || (!isSilent && scenario.baseUrl))) continue;
    const bytes = readFileSync(path);
    const host = hosts.find((each) => bytes.includes(each));
    if (host) return { code: "names_api_host", file, host };
    if (!looksElsewhere || elsewhere || isPackage) continue;
    const named = bytes.toString("latin1").match(ADDRESS) ?? [];
    const other = named.flatMap((address) => URL.parse(address) ?? []).find(isElsewhere);
    elsewhere = other && { code: "names_other_origin", port, file, origin: other.origin };
  }
  if (elsewhere || !isSilent || enclosure.ownNetwork) return elsewhere;
  // A package may put its host together.
  const usesPackages = built.steps.some(({ name, status }) => name !== "start" && status === "pass");
  return usesPackages ? { code: "packages_may_call", port } : undefined;
}

/** Each by its path in the app, and on disk. */
function* codeFilesOf({ folder }: BuiltApp): Generator<[string, string]> {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile() && !PROSE.test(path) && statSync(path).size <= LARGEST_FILE)
      yield [relative(folder, path), path];
  }
}
