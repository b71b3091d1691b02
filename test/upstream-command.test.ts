import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { scenario, serveAcme } from "./support/acme.ts";
import { isRunning } from "./support/cloudflared.ts";
import { folder, pdesk, until } from "./support/pdesk.ts";

describe("a command that pdesk starts", () => {
  const files = {
    "api/server.js":
      "Bun.serve({ hostname: '127.0.0.1', port: process.env.PORT, fetch: () => Response.json(process.pid) });",
  };
  const api = { command: `"${process.execPath}" server.js`, files: "api" };

  test.each(["SIGINT", "SIGKILL"])("is stopped when pdesk gets %s", async (signal) => {
    const sandbox = await serveAcme({ api, files });
    const pid = await (await sandbox.get("/v1/orders")).json();
    expect(isRunning(pid)).toBe(true);
    await sandbox.stop(signal);
    await until(() => !isRunning(pid));
    expect(sandbox.events("environment_fault")).toEqual([]);
  });

  test("is an environment fault when it dies later", async () => {
    await using sandbox = await serveAcme({ api, files });
    process.kill(await (await sandbox.get("/v1/orders")).json(), "SIGKILL");
    expect(await until(() => sandbox.events("environment_fault")[0])).toMatchObject({
      reason: "upstream_down",
      source: "api_command",
    });
  });

  test("is exit 3 with its last words when it never listens, and no trial is left", async () => {
    const cwd = folder();
    const failed = await pdesk(
      [
        "serve",
        scenario({ api: { command: "echo no database; exit 4" } }),
        "--docs-mode",
        "html",
        "--port",
        "0",
      ],
      { cwd },
    );
    expect(failed).toMatchObject({ code: 3, stderr: expect.stringMatching(/status 4.*no database/) });
    expect(readdirSync(cwd)).toEqual([]);
  });
});
