import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { folder } from "../../../../test/support/pdesk.ts";
import { newSecret } from "../credentials.ts";
import { surveyFiles } from "./app-files.ts";

test("a repairer key is found in any kind of file, and nothing else is withheld", () => {
  const [known, foreign] = [newSecret("key"), newSecret("key")];
  const app = folder({
    ".env": `API_KEY=${foreign}`,
    "data/wide.txt": Buffer.from(known, "utf16le"),
    "data/packed": btoa(JSON.stringify({ api_key: known })),
    "supplier.js": 'const key = "pdesk_key_demo_supplier";',
    "hook.json": JSON.stringify({ secret: newSecret("whsec") }),
  });
  using db = new Database(join(app, "state.db"));
  db.run(`PRAGMA journal_mode = WAL; CREATE TABLE kept (key); INSERT INTO kept VALUES ('${known}')`);

  const { keys, keyFiles } = surveyFiles(app, [known]);
  expect(keys.sort()).toEqual([known, foreign].sort());
  expect(keyFiles.sort()).toEqual([
    ".env",
    "data/packed",
    "data/wide.txt",
    "state.db",
    "state.db-shm",
    "state.db-wal",
  ]);
});
