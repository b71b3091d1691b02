import { join } from "node:path";
import { grades } from "../support/parts-desk-apps.ts";
import { PROJECT } from "../support/pdesk.ts";

for (const [name, start] of [
  ["node-desk", "BASE_URL=$PDESK_SANDBOX_URL PORT=0 node server.js"],
  ["python-desk", "PLATFORM_URL=$PDESK_SANDBOX_URL PORT=0 python3 app.py"],
]) {
  const args = ["--port", "0", "--start", start];
  grades(
    `${name}, which was written blind, passes`,
    () => join(PROJECT, "test/apps/blind", name),
    "pppppp",
    "",
    args,
  );
}
