import { afterAll, beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import { decodeHTML } from "entities/decode";
import { install } from "./support/parts-desk.ts";
import { folder, pdesk, serve, until } from "./support/pdesk.ts";
import { freePort } from "./support/servers.ts";

let sandbox;
beforeAll(async () => {
  sandbox = await serve(["--docs-mode", "full"]);
});
afterAll(() => sandbox.stop());

async function blocks(page, language) {
  const markdown = await (await sandbox.get(`/docs/${page}.md`)).text();
  const html = await (await sandbox.get(`/docs/${page}`)).text();
  const fromMarkdown = [...markdown.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(
    ([, code]) => code,
  );
  const fromHtml = [
    ...html.matchAll(new RegExp(`<code class="language-${language}">([^]*?)</code>`, "g")),
  ].map(([, code]) => decodeHTML(code));
  expect(fromHtml).toEqual(fromMarkdown);
  return fromMarkdown.join("\n");
}

test("the quickstart goes from nothing to an invoice, also once the demo code is used", async () => {
  const script = await blocks("quickstart", "bash");
  for (const _run of [1, 2]) {
    const shell = Bun.spawn(["bash", "-c", script], {
      env: { PATH: process.env.PATH, BASE_URL: sandbox.url },
      stderr: "inherit",
    });
    expect(await shell.stdout.text()).toMatch(
      /order_requested\norder_confirmed\n[\s\S]*Left fog lamp[\s\S]*Total: \d+\.\d\d NZD\n$/,
    );
    expect(await shell.exited).toBe(0);
  }
  const failures = sandbox.events("api_request").filter(({ status }) => status !== 200);
  expect(failures.map(({ error }) => error)).toEqual(["invalid_access_code"]);
});

test.each([
  ["typescript", "receiver.ts", process.execPath],
  ["python", "receiver.py", "python3"],
])("the %s verifier takes real deliveries and passes every probe", async (language, name, runner) => {
  const file = join(folder({ [name]: await blocks("webhooks", language) }), name);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/`;
  const app = await install(sandbox.url);
  const { secret } = await app.call("/__webhooks/subscribe", { url });
  await using receiver = Bun.spawn([runner, file], {
    env: { ...process.env, PORT: String(port), WEBHOOK_SECRET: secret },
    stderr: "ignore",
  });
  await until(() => fetch(url, { method: "POST" }).catch(() => false));

  await app.openJob();
  await until(() =>
    sandbox
      .events("webhook_delivery")
      .some(({ target, result }) => url.startsWith(target) && result === "delivered"),
  );
  const probed = await pdesk(["probe", url, "--secret", secret]);
  expect([probed.code, probed.stdout]).toEqual([0, expect.any(String)]);
  receiver.kill();
  const lines = (await receiver.stdout.text()).trim().split("\n");
  expect(lines[0]).toStartWith("verified repairer.job.inserted");
  expect(new Set(lines).size).toBe(lines.length);
});

test("the errors page lists every error type of the OpenAPI file", async () => {
  const { paths } = await (await sandbox.get("/openapi.json")).json();
  const page = await (await sandbox.get("/docs/errors.md")).text();
  const responses = Object.values(paths).flatMap(({ post }) => Object.entries(post.responses));
  const rows = responses.flatMap(([status, { description }]) =>
    [...description.matchAll(/(?:^|\. )(`\w+`)/g)].map(([, type]) => `| ${status} | ${type} |`),
  );
  expect(new Set(rows).size).toBeGreaterThan(10);
  for (const row of rows) expect(page).toContain(row);
});

test("the prompt's trace holds", async () => {
  const { passed, outcomes, pages } = (await pdesk(["trace", "--json"])).json();
  expect([passed, outcomes.length, pages.length]).toEqual([true, 6, 9]);
  expect(outcomes.filter(({ hard }) => hard).map(({ id }) => id)).toEqual([1, 5]);
});
