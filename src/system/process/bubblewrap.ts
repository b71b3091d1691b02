import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isInside } from "../disk-paths.ts";
import { environmentError, PdeskError } from "../error.ts";
import type { Confinement, Enclosure } from "./confinement.ts";
import { mountArguments, mountsOf, viewOf } from "./mounts.ts";
import { openNamespace } from "./network/namespace.ts";
import { withoutOwnProxies } from "./network/outward.ts";
import { newTrust } from "./network/trust.ts";
import { realOrSame, SYSTEM_FOLDERS } from "./places.ts";
import { runTrusted } from "./run-trusted.ts";

const IS_ROOT = process.getuid?.() === 0;
const SHARED = ["--unshare-pid", "--unshare-ipc", "--proc", "/proc", "--dev", "/dev"];
/**
 * Root would keep the power to undo the mounts. It is left what unpacking an archive needs, and what a
 * sandbox within this one needs to map its user.
 */
const RIGHTS = IS_ROOT ? rightsOf(["CHOWN", "FOWNER", "DAC_OVERRIDE", "SETFCAP"]) : [];
/** The holder listens on low ports and adds addresses. With fewer rights than pdesk, root could not read its own files. */
const HOLDERS_RIGHTS = IS_ROOT ? [] : rightsOf(["NET_BIND_SERVICE", "NET_ADMIN"]);
/**
 * nsenter and bwrap start unconfined, and these would have them load a file of the app's. They are set inside instead.
 * The rest stay off the command line, where other users could read a key.
 */
const LOADS_CODE = /^(LD_|GCONV_PATH$|GLIBC_TUNABLES$|LOCPATH$)/;
/** Whether to make a user namespace. Root needs none, unless it is in a container. */
const WAYS = IS_ROOT ? [false, true] : [true];

/**
 * Linux's confinement. A program under it sees the system, the user's toolchains and its own bounds, and nothing else:
 * no home, no other process, an empty temp folder, and a network of its enclosure's own.
 */
export async function bubblewrap(hidden: readonly string[], allow: readonly string[]): Promise<Confinement> {
  const [bwrap, nsenter] = [programOf("bwrap", "bubblewrap"), programOf("nsenter", "util-linux")];
  const view = viewOf(hidden);
  const system = mountsOf("read", SYSTEM_FOLDERS);

  async function enclose(asNewUser: boolean): Promise<Enclosure> {
    const unshare = ["--unshare-net", ...(asNewUser ? ["--unshare-user"] : []), ...HOLDERS_RIGHTS];
    const { files, resolver, ...network } = await openNamespace(
      [bwrap, ...unshare, "--dev-bind", "/", "/"],
      allow,
    );
    const enter = [
      `--net=${files.net}`,
      ...(asNewUser ? [`--user=${files.user}`, "--preserve-credentials"] : []),
    ];
    const trust = newTrust();
    return {
      ...network,
      trusted: trust.certificates,
      confine(command, bounds) {
        const { argv, cwd, env } = command;
        const trusting = trust.settingsFor(command);
        const mounts = [...system, ...view(bounds), ...mountsOf("read", trusting ? [trusting.folder] : [])];
        const standIns = {
          "/etc/hosts": resolver.hosts,
          "/etc/resolv.conf": resolver.conf,
          ...trusting?.standIns,
        };
        const variables = Object.entries({ ...withoutOwnProxies(env), ...trusting?.env });
        const inside = variables.filter(([name]) => LOADS_CODE.test(name));
        return {
          cwd,
          env: Object.fromEntries(variables.filter(([name]) => !LOADS_CODE.test(name))),
          argv: [
            ...[nsenter, ...enter, "--", bwrap, ...RIGHTS, ...SHARED],
            ...(bounds.daemons ? [] : ["--die-with-parent"]),
            ...mountArguments(mounts),
            ...standInArguments(standIns),
            ...inside.flatMap(([name, value]) => (value === undefined ? [] : ["--setenv", name, value])),
            ...["--remount-ro", "/", "--chdir", cwd, "--", ...argv],
          ],
        };
      },
      async [Symbol.asyncDispose]() {
        await using _ = trust;
        await network[Symbol.asyncDispose]();
      },
    };
  }

  let complaint = "";
  for (const asNewUser of WAYS) {
    try {
      await using enclosure = await enclose(asNewUser);
      const nothing = enclosure.confine(
        { argv: ["/bin/sh", "-c", ":"], cwd: "/", env: {} },
        { writable: [] },
      );
      const { code, stderr } = await runTrusted({ ...nothing, timeoutMs: 60_000 });
      if (code === 0)
        return { kind: "bubblewrap", hidden, allow, ownPorts: true, enclose: () => enclose(asNewUser) };
      complaint = `It said: ${stderr.trim().split("\n")[0] || "nothing"}.`;
    } catch (error) {
      if (!(error instanceof PdeskError)) throw error;
      complaint = error.message;
    }
  }
  throw environmentError(
    "bubblewrap_broken",
    `Bubblewrap does not work here. ${complaint}`,
    "Let it make user namespaces. On Ubuntu 24.04 and later, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In a container, the engine must allow them.",
  );
}

function programOf(name: string, from: string): string {
  const program = Bun.which(name, { PATH: process.env.PATH ?? "" });
  if (program) return program;
  const remedy = `Run \`apt-get install ${from}\`, or \`dnf install ${from}\`.`;
  throw environmentError("no_bubblewrap", `The program ${name} is not installed.`, remedy);
}

function rightsOf(names: readonly string[]): string[] {
  return ["--cap-drop", "ALL", ...names.flatMap((name) => ["--cap-add", `CAP_${name}`])];
}

/** Shows files of pdesk's in place of the system's. Those are often links, as the resolver's is into /run. */
function standInArguments(standIns: Record<string, string>): string[] {
  const present = Object.entries(standIns).filter(([path]) => existsSync(path));
  const byTarget = new Map(present.map(([path, standIn]) => [firstTargetOf(path), standIn]));
  return [...byTarget].flatMap(([target, standIn]) => ["--ro-bind", standIn, target]);
}

/** Where a file leads within an enclosure, in which a link outside the system's folders is not there to be followed. */
function firstTargetOf(path: string): string {
  let file = path;
  while (SYSTEM_FOLDERS.some((folder) => isInside(folder, file)) && lstatSync(file).isSymbolicLink())
    file = resolve(realOrSame(dirname(file)), readlinkSync(file));
  return file;
}
