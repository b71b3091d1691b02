import { expect } from "bun:test";
import { folder, pdesk, serve } from "./pdesk.ts";

/** Runs `pdesk init api` in a new folder that holds `files`, and gives its result with ways to go on from there. */
export async function initialised(files, flags = ["--docs", "docs"], cwd = folder(files)) {
  const run = await pdesk(["init", "api", ...flags, "--json"], { cwd });
  expect(run.code, run.stderr).toBe(0);
  return {
    cwd,
    result: run.json(),
    serve: (mode = "full") => serve(["./api", "--docs-mode", mode], { cwd }),
  };
}

export async function textAt(server, path) {
  const response = await server.get(path, { redirect: "follow" });
  expect(response.status, path).toBe(200);
  return response.text();
}

export async function docsScore(server) {
  return (await pdesk(["score", server.log, "--json"])).json().rows[0].docs;
}

export function expectRefusal(run, ...phrases) {
  expect(run.code, run.stderr).toBe(2);
  for (const phrase of phrases) expect(run.stderr.trim().split("\n").at(-1)).toContain(phrase);
}
