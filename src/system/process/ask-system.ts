import { environmentError, reasonOf } from "../error.ts";

/** What one of the system's own tools prints. lsof exits with 1 when it finds nothing, so the code is not read. */
export function askSystem(argv: string[]): string {
  try {
    const { stdout, exitedDueToTimeout } = Bun.spawnSync(argv, {
      env: { PATH: `/usr/bin:/bin:/usr/sbin:/sbin:${process.env.PATH}`, LC_ALL: "C" },
      stdio: ["ignore", "pipe", "ignore"],
      timeout: 20_000,
    });
    if (exitedDueToTimeout) throw new Error("no answer in 20 s");
    return stdout.toString();
  } catch (error) {
    const problem = `Cannot run ${argv[0]}, which shows what an app has started: ${reasonOf(error)}.`;
    throw environmentError("no_system_tool", problem, "Check that it is installed and works.");
  }
}
