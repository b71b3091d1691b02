import type { FileCheck, Task } from "./format.ts";

export function seededText({ files }: Task, path: string): string | undefined {
  return Object.hasOwn(files, path) ? files[path] : undefined;
}

/** Whether a check passes before the agent has done anything. */
export function holdsAsSeeded(check: FileCheck, task: Task): boolean {
  const text = seededText(task, check.path);
  if (check.type === "file-unchanged") return true;
  if (check.type === "file-contains") return text?.includes(check.text) ?? false;
  const folder = check.path.replace(/\/?$/, "/");
  const exists = text !== undefined || Object.keys(task.files).some((path) => path.startsWith(folder));
  return exists === (check.type === "file-exists");
}
