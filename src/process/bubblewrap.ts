import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { type Confinement, UNCONFINED } from "./confinement.ts";
import { mountArguments, mountsOf, privateFilesIn } from "./mounts.ts";
import { realOrSame, SYSTEM_FOLDERS } from "./places.ts";
import { toolchains } from "./toolchains.ts";

const SHARED = ["--unshare-pid", "--unshare-ipc", "--proc", "/proc", "--dev", "/dev"];
/**
 * Root would keep the power to undo the mounts. It is left what unpacking an archive needs, and what a
 * sandbox within this one needs to map its user.
 */
const AS_ROOT = [
  ...["--cap-drop", "ALL"],
  ...["CHOWN", "FOWNER", "DAC_OVERRIDE", "SETFCAP"].flatMap((name) => ["--cap-add", `CAP_${name}`]),
];
/** Root in a container may be allowed a namespace only as a new user. */
const WAYS = process.getuid?.() === 0 ? [AS_ROOT, ["--unshare-user", ...AS_ROOT]] : [[]];

/**
 * Bubblewrap, if it works here. A program under it sees the system, the user's toolchains and its own bounds,
 * and nothing else: no home, no other process, an empty temp folder. The network is left as it is.
 * `hidden` stays out of sight even within what is shown, and need not exist yet.
 */
export function findConfinement(hidden: readonly string[]): Confinement {
  const secret = [
    ...hidden.map((path) => resolve(path)),
    ...(Bun.isStandaloneExecutable ? [process.execPath] : []),
    // npm puts the source, with its reference apps, among the toolchains that are shown.
    ...(process.env.PDESK_NPM_PACKAGE ? [process.env.PDESK_NPM_PACKAGE] : []),
  ];
  const none = (whyNot: string): Confinement => ({ ...UNCONFINED, hidden: secret, whyNot });
  if (process.platform !== "linux") return none("bubblewrap runs only on Linux");
  const program = Bun.which("bwrap", { PATH: process.env.PATH ?? "" });
  if (!program) return none("bubblewrap is not installed");

  const tools = toolchains();
  const always = [
    // The resolver's file is often a link into /run.
    ...mountsOf("read", [...SYSTEM_FOLDERS, realOrSame("/etc/resolv.conf"), ...tools]),
    ...mountsOf("hide", [...(homedir() === "/" ? [] : [homedir()]), ...privateFilesIn(tools)]),
    ...mountsOf("empty", ["/tmp", "/var/tmp", tmpdir()]),
  ];
  let complaint = "";
  for (const way of WAYS) {
    const wrap: Confinement["wrap"] = (argv, cwd, { writable, readable = [], daemons }) => [
      ...[program, ...way, ...SHARED, ...(daemons ? [] : ["--die-with-parent"])],
      ...mountArguments([
        ...always,
        ...mountsOf("read", readable),
        ...mountsOf("hide", [...secret, ...privateFilesIn(readable)]),
        ...mountsOf("write", writable),
      ]),
      ...["--remount-ro", "/", "--chdir", cwd, "--", ...argv],
    ];
    const tried = Bun.spawnSync(wrap(["/bin/sh", "-c", ":"], "/", { writable: [] }), {
      env: {},
      stdio: ["ignore", "ignore", "pipe"],
      timeout: 20_000,
    });
    if (tried.success) return { kind: "bubblewrap", wrap, hidden: secret };
    complaint = tried.stderr.toString().trim().split("\n")[0] || "it gave no reason";
  }
  return none(`bubblewrap does not work here (${complaint})`);
}
