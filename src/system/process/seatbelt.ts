import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { environmentError } from "../error.ts";
import { isLoopbackHost } from "../http/hosts.ts";
import { listen } from "../http/listen.ts";
import { type Confinement, type Enclosure, NO_ENCLOSURE } from "./confinement.ts";
import { inOrder, type Mount, mountsOf, viewOf } from "./mounts.ts";
import { connectorOf, newOutward, withoutOwnProxies } from "./network/outward.ts";
import { type Connect, connectTo } from "./network/streams.ts";
import { newTrust } from "./network/trust.ts";
import { startWebProxy } from "./network/web-proxy.ts";
import { runTrusted } from "./run-trusted.ts";
import { scratchFolder } from "./scratch-folder.ts";
import { portsInUse } from "./sockets.ts";

/** Where people's own files are. The rest is the system's. */
const PRIVATE_FOLDERS = ["/Users", "/Volumes", "/private/var/folders", "/private/var/root"];

/** Of two rules for one operation, the later wins. */
const ALWAYS = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev"))
(deny signal process-info*)
(allow signal process-info* (target same-sandbox))
(deny appleevent-send lsopen job-creation user-preference-write)
(deny mach-lookup (global-name "com.apple.pasteboard.1") (global-name "com.apple.dnssd.service") (global-name "com.apple.nsurlsessiond"))
(deny network-outbound)
(allow network-outbound (remote ip "localhost:*"))`;
/** The system's bash writes a here-document to one of these, whatever TMPDIR says. */
const HERE_DOCUMENTS = '(regex #"^/private(/var)?/tmp/sh-thd")';

/**
 * The confinement of macOS. It has one loopback for all programs, so an enclosure is denied the ports that were taken
 * when it began, and reaches other hosts through a proxy of pdesk's. Throws unless it is seen to hold.
 */
export async function seatbelt(hidden: readonly string[], allow: readonly string[]): Promise<Confinement> {
  const enclose = (): Promise<Enclosure> => openSeatbelt(hidden, allow);
  const problem = await problemWith(enclose);
  if (problem)
    throw environmentError(
      "seatbelt_broken",
      `The system's sandbox does not hold here: ${problem}.`,
      "Start pdesk outside any other sandbox, or use a Linux machine or VM.",
    );
  return { kind: "seatbelt", hidden, allow, ownPorts: false, enclose };
}

export async function openSeatbelt(hidden: readonly string[], allow: readonly string[]): Promise<Enclosure> {
  const view = viewOf(hidden);
  const outward = newOutward(allow);
  const trust = newTrust();
  let foreign: number[] | undefined;
  const closedPorts = (): number[] => {
    // By the first command, the trial's API has started and none of the enclosure's own servers has.
    foreign ??= portsInUse().filter((port) => port !== proxy.port);
    return foreign.filter(
      (port) => !["127.0.0.1", "::1", "localhost"].some((host) => outward.isOpen(host, port)),
    );
  };
  const inward: Connect = (host, port) =>
    closedPorts().includes(port)
      ? Promise.reject(new Error("it is closed to the trial"))
      : connectTo({ host, port });
  const proxy = await startWebProxy(async (host, port) => {
    if (isLoopbackHost(host)) return inward(host, port);
    if (outward.portsOf(host).includes(port)) return outward.connect(host, port);
    throw new Error(`${host} is closed to the trial`);
  });

  return {
    ...NO_ENCLOSURE,
    admit: async (urls) => void outward.admit(urls),
    divert: async (diversion) => outward.divert(diversion),
    isOpen: outward.isOpen,
    trusted: trust.certificates,
    confine(command, bounds) {
      const { argv, cwd, env } = command;
      const trusting = trust.settingsFor(command);
      const mounts = inOrder([
        ...mountsOf("hide", PRIVATE_FOLDERS),
        ...view(bounds),
        ...mountsOf("read", trusting ? [trusting.folder] : []),
      ]);
      // Bun opens every folder above the one that it runs in, and gives up at the first that it cannot.
      const above = [
        ...new Set(mounts.flatMap(({ kind, path }) => (kind === "write" ? foldersAbove(path) : []))),
      ];
      const profile = [
        ALWAYS,
        ...closedPorts().map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
        ...mounts.flatMap(rulesOf),
        ...above.map((_, index) => `(allow file-read-data (literal (param "ABOVE${index}")))`),
        `(allow file-read-data ${HERE_DOCUMENTS})`,
        `(allow file-write* ${HERE_DOCUMENTS})`,
      ];
      // As a parameter, a path is never read as part of the profile.
      const paths = [
        ...mounts.flatMap(({ path }, index) => ["-D", `PATH${index}=${path}`]),
        ...above.flatMap((path, index) => ["-D", `ABOVE${index}=${path}`]),
      ];
      return {
        cwd,
        env: {
          ...variablesFor(proxy.port, env.TMPDIR),
          ...withoutOwnProxies(env),
          ...DIRECT,
          ...trusting?.env,
        },
        argv: [
          Bun.which("sandbox-exec", { PATH: process.env.PATH ?? "" }) ?? "/usr/bin/sandbox-exec",
          ...paths,
          "-p",
          profile.join("\n"),
          ...argv,
        ],
      };
    },
    async fetch(url, init) {
      if (!isLoopbackHost(url.hostname) || closedPorts().includes(Number(url.port)))
        throw new Error("it is outside the trial's network");
      return fetch(url, init);
    },
    connector: (alsoOpen) => connectorOf(outward, inward, alsoOpen),
    refusedHosts: outward.refusedHosts,
    async [Symbol.asyncDispose]() {
      proxy[Symbol.dispose]();
      await trust[Symbol.asyncDispose]();
    },
  };
}

/** The names and sizes of files stay readable everywhere, since a program looks at each folder on the way to its own. */
function rulesOf({ kind }: Mount, index: number): string[] {
  const place = `(subpath (param "PATH${index}"))`;
  return [
    `(${kind === "read" || kind === "write" ? "allow" : "deny"} file-read-data ${place})`,
    ...(kind === "read" ? [] : [`(${kind === "write" ? "allow" : "deny"} file-write* ${place})`]),
    ...(kind === "write" ? [`(allow network-outbound (remote unix-socket ${place}))`] : []),
  ];
}

function foldersAbove(path: string): string[] {
  return path === "/" ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** The user's own list may name hosts that only the proxy can reach now. */
const DIRECT = { NO_PROXY: "127.0.0.1,localhost,::1", no_proxy: "127.0.0.1,localhost,::1" };

/** Tell programs where the proxy is, and where the temp folder is for those that pay no heed to TMPDIR. */
function variablesFor(port: number, temp: string | undefined): Record<string, string> {
  const names = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "http_proxy",
    "https_proxy",
    "YARN_HTTP_PROXY",
    "YARN_HTTPS_PROXY",
  ];
  const forJava = ["http", "https"].map(
    (scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`,
  );
  const forMaven = "-Daether.connector.http.useSystemProperties=true";
  if (temp) forJava.push(`-Djava.io.tmpdir="${temp}"`);
  return {
    // Codex runs commands in the account's own shell, and zsh writes a here-document to this.
    ...(temp && { TMPPREFIX: join(temp, "zsh") }),
    ...Object.fromEntries(names.map((name) => [name, `http://127.0.0.1:${port}`])),
    NODE_USE_ENV_PROXY: "1",
    // The profile's "localhost" does not match an IPv4 address that is written as an IPv6 one.
    JAVA_TOOL_OPTIONS: ["-Djava.net.preferIPv4Stack=true", ...forJava, forMaven].join(" "),
  };
}

/** Has a confined shell try what it may do and what it may not. Says what went wrong, if anything did. */
async function problemWith(enclose: () => Promise<Enclosure>): Promise<string | undefined> {
  await using scratch = scratchFolder();
  await using admitted = listen("127.0.0.1", 0, () => new Response("admitted\n"));
  await using other = listen("127.0.0.1", 0, () => new Response("port\n"));
  const own = join(scratch.path, "own");
  mkdirSync(own);
  writeFileSync(join(scratch.path, "private"), "file\n");
  await using enclosure = await enclose();
  await enclosure.admit([admitted.url]);
  const script = 'cat ../private; touch ../written; curl -s "$1"; echo own > made && cat made; curl -s "$0"';
  const command = {
    argv: ["/bin/sh", "-c", script, admitted.url, other.url],
    cwd: own,
    env: { PATH: "/usr/bin:/bin" },
  };
  const { stdout, stderr } = await runTrusted({
    ...enclosure.confine(command, { writable: [own] }),
    timeoutMs: 60_000,
  });
  const seen = stdout.split("\n");
  if (seen.includes("file") || existsSync(join(scratch.path, "written")))
    return "a file outside it could be reached";
  if (seen.includes("port")) return "a port outside it could be reached";
  if (seen.includes("own") && seen.includes("admitted")) return undefined;
  return `a program could not work in it (${stderr.trim().split("\n").at(-1) || "it gave no reason"})`;
}
