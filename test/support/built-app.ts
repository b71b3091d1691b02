import { join } from "node:path";
import { buildApp } from "../../src/grade/app/app.ts";
import { folder, PROJECT } from "./pdesk.ts";

const { signal } = new AbortController();

/** Builds the app in a folder, or one made of the given files. */
export const build = (files, options = {}) =>
  buildApp({ app: typeof files === "string" ? files : folder(files), leftOut: [] }, { signal, ...options });

export const textAt = async (url) => (await fetch(url)).text();

/** Builds and starts an app, confined, as a user with this HOME and environment, and gives its steps or the fault. */
export async function buildAs(env, app, leftOut = []) {
  const script = `import { buildApp } from ${JSON.stringify(join(PROJECT, "src/grade/app/app.ts"))};
    import { confinementIfPossible } from ${JSON.stringify(join(PROJECT, "src/system/process/find-confinement.ts"))};
    try {
      await using enclosure = await (await confinementIfPossible([], {}, () => {})).enclose();
      await using app = await buildApp(${JSON.stringify({ app, leftOut })}, { enclosure, signal: new AbortController().signal });
      await using running = await app.start();
      console.log(JSON.stringify({ steps: app.steps, page: running.url && await (await enclosure.fetch(new URL(running.url), { proxy: false })).text() }));
    } catch ({ code, exitCode, message }) { console.log(JSON.stringify({ code, exitCode, message })); }`;
  return Bun.spawn([process.execPath, "-e", script], {
    env: { PATH: process.env.PATH, ...env },
  }).stdout.json();
}
