import { join } from "node:path";
import { version } from "../../package.json";
import { BINARY, folder, LINUX } from "./pdesk.ts";
import { archiveOf, OWN_BUILD } from "./release.ts";
import { recorder } from "./servers.ts";

export const [REPOSITORY, TOKEN, BOT] = ["team/docs", "made-up-job-token", "github-actions[bot]"];
const LONGEST_COMMENT = 65_536;

/** Serves the repository at `root` as git's smart HTTP does. */
async function answerGit(root, { verb, path, search, headers, bytes }) {
  const env = {
    PATH: process.env.PATH,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROJECT_ROOT: join(root, ".git"),
    PATH_INFO: path.slice(REPOSITORY.length + 1),
    QUERY_STRING: search.slice(1),
    REQUEST_METHOD: verb,
    CONTENT_TYPE: headers.get("content-type") ?? "",
    HTTP_CONTENT_ENCODING: headers.get("content-encoding") ?? "",
    GIT_PROTOCOL: headers.get("git-protocol") ?? "",
  };
  const all = Buffer.from(await Bun.spawn(["git", "http-backend"], { env, stdin: bytes }).stdout.bytes());
  const end = all.indexOf("\r\n\r\n");
  const type = /^content-type: (.*)/im.exec(all.toString("latin1", 0, end))[1];
  return new Response(all.subarray(end + 4), { headers: { "content-type": type } });
}

/**
 * A stand-in for GitHub on loopback: one private repository with pull request 7, a release of pdesk, and the cache. The
 * release's program notes in `notes` how it was started, and then becomes the real binary. Tests may change any key.
 */
export function github(root) {
  const notes = folder();
  const state = {
    notes,
    comments: [],
    caches: [],
    head: undefined,
    mayWrite: true,
    /** A status for the requests whose path matches. */
    outage: undefined,
    release: `#!/bin/sh
printf '%s\\n' "$@" > ${notes}/words
{ env; pwd; ${LINUX ? "tr '\\0' '\\n' < /proc/$PPID/environ" : "ps eww -p $PPID"}; } > ${notes}/surroundings
exec ${BINARY} "$@"
`,
    checksum: undefined,
  };
  const refusal = (status) => Response.json({ message: "No" }, { status });
  const shown = (comment) => ({ ...comment, html_url: `${server.url}/pull/7#issuecomment-${comment.id}` });

  const archives = new Map();
  async function answerDownload(name) {
    if (state.release === undefined) return refusal(404);
    const program = state.release.replace("\n", `\n[ "$1" = --version ] && echo ${version} && exit\n`);
    if (!archives.has(program)) archives.set(program, await archiveOf(program));
    const archive = archives.get(program);
    if (name !== "SHA256SUMS") return name === `${OWN_BUILD}.tar.gz` ? new Response(archive) : refusal(404);
    return new Response(`${state.checksum ?? Bun.SHA256.hash(archive, "hex")}  ${OWN_BUILD}.tar.gz\n`);
  }

  function answerApi({ verb, path, search, text }) {
    const route = `${verb} ${path.replace(`/api/repos/${REPOSITORY}`, "")}`;
    if (route === "POST /api/graphql") return Response.json({ data: { viewer: { login: BOT } } });
    if (route === "GET /pulls/7") return Response.json({ head: { sha: state.head } });
    if (route === "GET /issues/7/comments") {
      const query = new URLSearchParams(search);
      const [size, page] = [Math.min(100, query.get("per_page") ?? 30), Number(query.get("page") ?? 1)];
      return Response.json(state.comments.slice((page - 1) * size, page * size).map(shown));
    }
    if (!state.mayWrite) return refusal(403);
    const { body } = JSON.parse(text);
    if (body.length > LONGEST_COMMENT) return refusal(422);
    if (route === "POST /issues/7/comments") {
      state.comments.push({ id: state.comments.length + 1, user: { login: BOT }, body });
      return Response.json(shown(state.comments.at(-1)), { status: 201 });
    }
    // A token that may write can edit anyone's comment.
    const comment = state.comments.find(({ id }) => route === `PATCH /issues/comments/${id}`);
    return comment ? Response.json(shown(Object.assign(comment, { body }))) : refusal(404);
  }

  const server = recorder((request) => {
    const { path, headers } = request;
    if (state.outage?.path.test(path)) return refusal(state.outage.status);
    const release = `/OWNER/pdesk/releases/download/v${version}/`;
    if (path.startsWith(release)) return Response.redirect(path.replace(release, "/assets/"));
    if (path.startsWith("/assets/")) return answerDownload(path.slice("/assets/".length));
    const login = headers.get("authorization");
    if (path.startsWith("/api/")) return login === `Bearer ${TOKEN}` ? answerApi(request) : refusal(401);
    return login === `Basic ${btoa(`x-access-token:${TOKEN}`)}` ? answerGit(root, request) : refusal(401);
  });
  return Object.assign(state, server);
}
