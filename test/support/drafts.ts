import { folder, pdesk } from "./pdesk.ts";
import { LABEL, SORT_TASK, SORTED, UNSORTED } from "./suite.ts";

export const TASK = { id: "lightest", prompt: SORT_TASK.prompt, outcomes: SORT_TASK.outcomes };
export const draft = (task = {}, files = {}) =>
  folder({
    "task.yaml": JSON.stringify({ ...TASK, ...task }),
    "starter/label.js": LABEL,
    "reference/sort.js": SORTED,
    "wrong/unsorted/sort.js": UNSORTED,
    "notes.txt": "Not part of it",
    ...files,
  });
export const initFrom = (cwd, agent, ...more) =>
  pdesk(["init", "post", "--from", "parcels.md", ...agent.flag, ...more], { cwd });
