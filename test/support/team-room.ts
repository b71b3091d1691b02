import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder, PROJECT } from "./pdesk.ts";

export const CONTROL = join(PROJECT, "eval-data/team-room/app");

/** An app's folder that needs no install or build: its packages are bundled into dist/. */
async function bundled(server, client) {
  const app = folder({ "package.json": '{"type":"module"}' });
  for (const [entry, target, name] of [
    [server, "node", "app.js"],
    [client, "browser", "client.js"],
  ]) {
    const { outputs } = await Bun.build({ entrypoints: [entry], target });
    await Bun.write(join(app, "dist", name), outputs[0]);
  }
  return app;
}

/** Each edit is a file of the control, a piece of its text, and what takes that piece's place. */
export async function bundledControl(edits = []) {
  const source = edits.length === 0 ? CONTROL : folder();
  if (edits.length > 0) {
    cpSync(CONTROL, source, { recursive: true });
    symlinkSync(join(PROJECT, "node_modules"), join(source, "node_modules"));
  }
  for (const [file, piece, replacement] of edits) {
    const text = readFileSync(join(source, file), "utf8");
    if (!text.includes(piece)) throw new Error(`${file} lacks ${piece}`);
    writeFileSync(
      join(source, file),
      text.replace(piece, () => replacement),
    );
  }
  const app = await bundled(join(source, "src/app.ts"), join(source, "src/client.ts"));
  cpSync(join(source, "public"), join(app, "public"), { recursive: true });
  return app;
}

/** One of the rooms in test/fixtures/team-rooms. */
export function bundledRoom(name) {
  const source = join(PROJECT, "test/fixtures/team-rooms", name);
  return bundled(join(source, "app.js"), join(source, "client.js"));
}
