// What a scenario's commands keep in a trial. They need real values there, so it is masked when the last has ended.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { lockTrial } from "../../record/trial-lock.ts";
import { maskState, recallSecrets, restoreState } from "../../record/trial-secrets.ts";
import { groupsEnded, startSurvivor } from "../../system/process/survivor.ts";
import type { Secret } from "../../system/secrets/find.ts";
import { KNOWN, remember } from "../../system/secrets/known.ts";
import { listFolder } from "../docs/source/files.ts";
import type { BackendSetting } from "../sandbox/api.ts";

/** For each of `setup` and `teardown`. */
export const ACCOUNT_LIMIT_SECONDS = 600;
/** A pdesk that is started again at once must not find the trial locked. */
const RESTART_MS = 1000;

interface Note {
  folder: string;
  /** A resumed run moves the trial aside, and makes a new one at the same path. */
  inode: number;
  groups: number[];
  secrets: Secret[];
}

export interface ApiState extends AsyncDisposable {
  /** Call it when a command has started or given new secrets. `group` may go on writing after pdesk is killed. */
  note(group?: number): void;
}

/** Disposal masks the state. If pdesk is killed first, a second pdesk does so. */
export async function openState(
  files: string | undefined,
  { folder, signal }: BackendSetting,
): Promise<ApiState> {
  await using stack = new AsyncDisposableStack();
  const survivor = process.platform === "win32" ? undefined : stack.use(startSurvivor("PDESK_MASKER"));
  stack.defer(() => maskState(folder));
  const trial = { folder: resolve(folder), inode: statSync(folder).ino };
  const groups: number[] = [];
  const note = (group?: number): void => {
    if (group !== undefined) groups.push(group);
    survivor?.leave({ ...trial, groups, secrets: KNOWN.secrets() } satisfies Note);
  };
  if (files) await recallSecrets(folder, listFolder(files).files.values(), signal);
  note();
  await restoreState(folder, signal);
  const owned = stack.move();
  return { note, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** The life of that second pdesk. A trial that has been resumed meanwhile is left to the pdesk that has it. */
export async function maskAfterKill(): Promise<void> {
  const { folder, inode, groups, secrets }: Note = await Bun.stdin.json();
  remember(secrets);
  await Bun.sleep(RESTART_MS);
  await groupsEnded(groups, ACCOUNT_LIMIT_SECONDS * 1000);
  if (statSync(folder, { throwIfNoEntry: false })?.ino !== inode) return;
  using _lock = lockTrial(folder, folder, "");
  await maskState(folder);
}
