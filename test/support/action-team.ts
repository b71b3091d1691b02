import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runAction } from "./action-runner.ts";
import { docsRepository, PARCELS } from "./docs-repository.ts";
import { github, REPOSITORY } from "./github.ts";

const BROKEN = PARCELS.replace("sort_by", "sortby");
export const HARM = { "docs/parcels.md": BROKEN };
export const HARMLESS = { "docs/about.md": "# About\n\nWe deliver parcels.\n" };

/** A team's repository on the stand-in. `push` and `propose` make commits, and give the job that GitHub would start. */
export function team(files, changes) {
  const repo = docsRepository(files, changes);
  const hub = github(repo.root);
  const sha = (ref) => repo.git("rev-parse", ref).trim();
  const commitOn = (branch, edits) => {
    const isNew = repo.git("branch", "--list", branch) === "";
    repo.git("switch", "--quiet", ...(isNew ? ["--create", branch, "main"] : [branch]));
    for (const [name, text] of Object.entries(edits)) repo.write(name, text);
    repo.commit();
    return { before: isNew ? "0".repeat(40) : sha("HEAD^"), after: sha("HEAD") };
  };
  return Object.assign(hub, {
    repo,
    run: (job, more) => runAction(hub, { ...job, ...more }),
    note: (name) => readFileSync(join(hub.notes, name), "utf8"),
    push(edits, branch = "main") {
      const { before, after } = commitOn(branch, edits);
      return { name: "push", commit: after, event: { ref: `refs/heads/${branch}`, before } };
    },
    propose(edits, { from = { full_name: REPOSITORY }, author = "writer", base = sha("main") } = {}) {
      hub.head = commitOn("topic", edits).after;
      repo.git("switch", "--quiet", "--force-create", "merged", "main");
      repo.git("merge", "--quiet", "--no-ff", "--no-edit", "topic");
      const pull = {
        number: 7,
        user: { login: author },
        head: { sha: hub.head, repo: from },
        base: { sha: base },
      };
      return { name: "pull_request", commit: sha("HEAD"), event: { pull_request: pull } };
    },
  });
}

/** A release whose program is this script, for what the real gate cannot be made to do. */
export const scripted = (script) => `#!/bin/bash\n${script}\n`;
export const PASSING = scripted("echo '## No harm found.'");

export const marking = (mark) => ({ api: { command: `touch ${mark}`, hosts: ["https://api.post.example"] } });

export const FORK = { from: { full_name: "visitor/docs" } };
