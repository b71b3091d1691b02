function livingProcesses() {
  const listed = Bun.spawnSync(["ps", "-axww", "-o", "pid=,ppid=,stat=,command="]).stdout.toString();
  return Array.from(listed.matchAll(/^ *(\d+) +(\d+) +([^Z ].*)$/gm), ([, pid, parent, line]) => ({
    pid,
    parent,
    line,
  }));
}

/** The command lines of the living processes that have `text` in theirs. */
export function processesWith(text) {
  return livingProcesses().flatMap(({ line }) => (line.includes(text) ? [line] : []));
}

/** Notes what has come from a process so far, and gives a function for the command lines of those that still live. */
export function descendantsOf(ancestor) {
  const table = livingProcesses();
  const family = new Set([String(ancestor)]);
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid);
  return () => livingProcesses().flatMap(({ pid, line }) => (family.has(pid) ? [line] : []));
}

/** A number of seconds that no other process sleeps for, so that `sleep` with it can be found. */
export function uniqueSeconds() {
  return `120.${String(Math.random()).slice(2, 11)}`;
}

/** Shell that leaves behind one sleeper of each kind that a kill of the process group would miss. */
export function escapees(seconds) {
  const newSession = `python3 -c 'import os,sys; os.setsid(); os.execvp("env", sys.argv[1:])' env`;
  return [
    `(${newSession} sleep ${seconds} &)`,
    `(trap '' TERM; ${newSession} sleep ${seconds} &)`,
    // With its environment gone too, only Linux can tell where a process came from.
    `(cd /; ${newSession} ${process.platform === "linux" ? "-i" : ""} /bin/sleep ${seconds} &)`,
  ].join("; ");
}

export function sleepers(seconds) {
  return processesWith(seconds).filter((line) => /^\S+ +(\/bin\/)?sleep /.test(line)).length;
}
