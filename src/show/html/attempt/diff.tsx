import type { JSX } from "hono/jsx/jsx-runtime";
import { type ChangedFile, type Hunk, MOST_READ_MB } from "../../../record/changed-files.ts";
import { count, grouped } from "../../../system/text/plural.ts";
import { DIFF_LIMITS, type Diff } from "./read-diff.ts";
import type { AttemptView } from "./read-view.ts";

/** A diff of no more lines than this is shown unfolded. */
const OPEN_LINES = 80;

const WITHOUT: Record<NonNullable<ChangedFile["without"]>, string> = {
  keys: "may hold keys, not shown",
  lock: "lock file, not shown",
  binary: "binary, not shown",
  link: "link, not followed",
  large: "too large to show",
  unreadable: "cannot be read",
};

export function Files({ view: { diff, isUnsealed, isVoid } }: { view: AttemptView }): JSX.Element {
  if (!diff)
    return (
      <p class="note">
        {isUnsealed ? (
          <>
            The agent's work could not be sealed. It is in the attempt's <code>unsealed</code> folder.
          </>
        ) : isVoid ? (
          "The work of a void is not kept."
        ) : (
          <>
            No app is stored with this attempt. For one that you served, <code>pdesk check</code> with{" "}
            <code>--trial</code> stores it.
          </>
        )}
      </p>
    );
  const { files, totals, packages, against, isCut } = diff;
  const lines = files.flatMap(({ hunks }) => hunks).reduce((sum, hunk) => sum + hunk.lines.length, 0);
  return (
    <>
      <p>
        {summaryOf(diff)}
        {totals.uncounted > 0 &&
          ` The lines of ${count(totals.uncounted, "file")} that cannot be shown are not counted.`}
      </p>
      {against === "unknown" && (
        <p class="note">
          This attempt does not store what its task began with, so these are all the files that the agent
          left, changed or not. A new run stores the difference.
        </p>
      )}
      <ul class="files">
        {files.map((file) => (
          <li>
            {file.hunks.length === 0 ? (
              <div>
                <Name {...{ file, against }} />
              </div>
            ) : (
              <details open={lines <= OPEN_LINES}>
                <summary>
                  <Name {...{ file, against }} />
                </summary>
                <pre class="diff">
                  {file.hunks.map((hunk) => linesOf(hunk, file.change === "changed", against === "starter"))}
                  {file.unshown > 0 && (
                    <span class="cut">… {count(file.unshown, "more line")} left out …</span>
                  )}
                </pre>
              </details>
            )}
          </li>
        ))}
      </ul>
      {packages.length > 0 && (
        <p class="note">
          Packages and caches are left out: <code>{packages.join(", ")}</code>.
        </p>
      )}
      {(isCut || totals.files > files.length || files.some(({ unshown }) => unshown > 0)) && (
        <p class="note">
          {totals.files > files.length && `Left out: ${count(totals.files - files.length, "more file")}. `}
          {isCut && `Only the first ${MOST_READ_MB} MB of the changes were read. `}
          The view holds {DIFF_LIMITS.files} files, {DIFF_LIMITS.linesOfFile} lines of each and{" "}
          {grouped(DIFF_LIMITS.lines)} in all. The attempt's <code>submissions</code> folder has the rest.
        </p>
      )}
    </>
  );
}

function summaryOf({ against, totals: { files, added, removed }, isCut }: Diff): string {
  if (files === 0 && !isCut)
    return against === "starter" ? "The agent changed nothing." : "The agent left no file.";
  return against === "starter"
    ? `${isCut ? "At least " : ""}${count(files, "file")} changed, with ${count(added, "line")} added and ${grouped(removed)} removed.`
    : `${count(files, against === "nothing" ? "new file" : "file")}, with ${count(added, "line")}.`;
}

function Name({ file, against }: { file: Diff["files"][number]; against: Diff["against"] }): JSX.Element {
  const { path, change, added, removed, without, hunks, unshown } = file;
  const notes = [
    against === "starter" && change !== "changed" && (change === "added" ? "new" : "removed"),
    against !== "starter" && !without && count(added, "line"),
    without ? WITHOUT[without] : hunks.length === 0 && unshown > 0 && "past the limit, not shown",
  ];
  return (
    <>
      <code>{path}</code>{" "}
      {against === "starter" && added > 0 && <span class="added">+{grouped(added)} </span>}
      {removed > 0 && <span class="removed">−{grouped(removed)} </span>}
      <span class="quiet">{notes.filter(Boolean).join(", ")}</span>
    </>
  );
}

/** Neighbours with one sign share an element, which keeps a page of many attempts small. */
function linesOf(
  { lines, newStart }: Hunk,
  isPart: boolean,
  isSigned: boolean,
): (JSX.Element | string | false)[] {
  if (!isSigned) return [`${lines.map((line) => line.slice(1)).join("\n")}\n`];
  const runs: string[][] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last && last[0]?.[0] === line[0]) last.push(line);
    else runs.push([line]);
  }
  return [
    isPart && <span class="cut">Line {grouped(newStart)}</span>,
    ...runs.map((run) => {
      const text = `${run.join("\n")}\n`;
      return text.startsWith("+") ? <ins>{text}</ins> : text.startsWith("-") ? <del>{text}</del> : text;
    }),
  ];
}
