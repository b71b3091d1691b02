import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { audited } from "./support/audit.ts";
import { docsScore, expectRefusal, textAt } from "./support/own-docs.ts";
import { folder, pdesk, serve } from "./support/pdesk.ts";
import { puppet } from "./support/puppet.ts";
import { asAccount, shopApi, shopScenario } from "./support/shop.ts";
import { INSTALLING, MADE, runArms, SKILL, transcript, withSkills } from "./support/skills.ts";

const NOWHERE = { url: "http://127.0.0.1:9" };
const CURRENT = "/.well-known/agent-skills";
const REFUNDS = {
  "docs/skills/refunds/skill.md":
    "\ufeff---\r\nname: refunds\r\ndescription: Refunds.\r\n---\r\nSee [a](references/codes.md) and [b](references/gone.md).\r\n",
  "docs/skills/refunds/references/codes.md": "Ask https://api.acme.example/v1/orders\n",
};

const idle = (arms = INSTALLING, files = {}) =>
  shopScenario(NOWHERE, MADE, { ...withSkills(arms, files), setup: undefined, teardown: undefined });

describe.concurrent("the pointer", () => {
  test("tops every page, and leads only to what is served", async () => {
    await using all = await serve(["--docs-mode", "full+pointer"]);
    await using plain = await serve(["--docs-mode", "full"]);
    await using indexed = await serve(["--docs-mode", "html+llms+pointer"]);
    expect([all.mode, plain.offered]).toEqual([
      "full+pointer",
      ["html", "markdown", "llms", "openapi", "mcp"],
    ]);

    const lineOf = async (server) =>
      /<main[^>]*>(<p>For agents.*?<\/p>)/.exec(await textAt(server, "/docs/webhooks"))?.[1];
    const linksOf = async (server) =>
      [...(await lineOf(server)).matchAll(/href="(.*?)"/g)].map(([, url]) => url.replace(server.url, ""));
    expect(await lineOf(plain)).toBeUndefined();
    expect(await linksOf(all)).toEqual(["/llms.txt", "/docs/webhooks.md"]);
    expect(await linksOf(indexed)).toEqual(["/llms.txt"]);

    const [line, , ...rest] = (await textAt(all, "/docs/webhooks.md")).split("\n");
    expect(line).toContain(`${all.url}/llms.txt`);
    expect(rest.join("\n").replaceAll(all.url, plain.url)).toBe(await textAt(plain, "/docs/webhooks.md"));
    expect(await textAt(all, "/llms-full.txt")).not.toContain("For agents");
    expect((await docsScore(all)).surfaces.used).toContainEqual({ surface: "pointer", count: 2 });
  });

  test("is refused where it would lead nowhere", async () => {
    expectRefusal(await pdesk(["serve", "--docs-mode", "html+pointer"]), "nothing to lead to");
  });
});

describe.concurrent("served skills", () => {
  test("are at the well-known addresses, with the digests of the bytes that are sent", async () => {
    await using server = await serve([idle(INSTALLING, REFUNDS), "--docs-mode", "html+llms+skills"]);
    expect(await textAt(server, "/llms.txt")).toContain(`(${CURRENT}/index.json)`);
    const index = JSON.parse(await textAt(server, `${CURRENT}/index.json`));
    expect(index).toMatchObject({
      $schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
      skills: [
        { name: "shop-orders", type: "skill-md", url: `${CURRENT}/shop-orders/SKILL.md` },
        { name: "refunds", type: "archive", description: "Refunds.", url: `${CURRENT}/refunds.tar.gz` },
      ],
    });
    expect((await docsScore(server)).surfaces.used).toEqual([{ surface: "llms", count: 1 }]);

    const bodies = await Promise.all(index.skills.map(async ({ url }) => (await server.get(url)).bytes()));
    expect(bodies.map((bytes) => `sha256:${Bun.SHA256.hash(bytes, "hex")}`)).toEqual(
      index.skills.map(({ digest }) => digest),
    );
    expect(Buffer.from(bodies[0]).toString()).toContain(`(${server.url}/docs/orders)`);
    const untar = (...args) => Bun.spawnSync(["tar", ...args], { stdin: bodies[1] }).stdout.toString();
    expect(untar("-tz")).toBe("SKILL.md\nreferences/codes.md\n");
    expect(untar("-xzO")).toMatch(/^---\nname: refunds\n.*Ask http:\/\/127/s);

    const { skills } = JSON.parse(await textAt(server, "/skill.md"));
    expect(skills[1]).toEqual({
      name: "refunds",
      description: "Refunds.",
      files: ["SKILL.md", "references/codes.md"],
    });
    expect(await textAt(server, "/.well-known/skills/refunds/references/codes.md")).toContain("Ask");
    expect((await docsScore(server)).surfaces.used).toContainEqual({ surface: "skills", count: 3 });
  });

  test("and instructions are nowhere in full, though they lie in the docs folder", async () => {
    await using server = await serve([idle(), "--docs-mode", "full"]);
    for (const path of [
      "/skill.md",
      `${CURRENT}/index.json`,
      "/docs/skills/orders/SKILL",
      "/docs/house-rules",
    ])
      expect((await server.get(path)).status, path).toBe(404);
    expect(await textAt(server, "/llms-full.txt")).not.toMatch(/Orders in the shop|number of cents/);
    expect((await docsScore(server)).surfaces.triedWhileOff).toEqual([{ surface: "skills", count: 2 }]);
  });

  test.each([
    [{ "docs/skills/orders/SKILL.md": "# Orders\n" }, "lacks a name or a description"],
    [{ "docs/skills/orders/SKILL.md": SKILL.replace("shop-orders", "../Shop") }, "format forbids"],
    [{ "docs/skills/orders/SKILL.md": SKILL.replace("How", "x".repeat(1024)) }, "1,024 characters"],
    [{ "docs/skills/again/SKILL.md": SKILL }, "both called shop-orders"],
  ])("that break the format are refused: %#", async (files, words) => {
    expectRefusal(await pdesk(["serve", idle(INSTALLING, files), "--docs-mode", "html"]), words);
  });

  test("are refused where they would give the scenario away", async () => {
    const scenario = idle([{ name: "all", skills: "." }], { "SKILL.md": SKILL });
    expectRefusal(await pdesk(["run", scenario, "--agent", "cmd:true", "--dry-run"]), "holds the scenario");
  });

  test("are refused where there are none", async () => {
    expectRefusal(await pdesk(["serve", "--docs-mode", "html+skills"]), "docs.skills");
  });
});

describe.concurrent("arms that install", () => {
  test("findings name the skill's line only where it was loaded, and unknown is not zero", async () => {
    await using shop = shopApi();
    const calls = `${asAccount("", "/v1/order")}; ${asAccount("", "/v1/orders")}\n`.replaceAll(
      "PDESK_API_URL",
      "SHOP_URL",
    );
    const said =
      "The AGENTS.md docs say that every price is a whole number of cents, but the API gave pounds.";
    const scripts = {
      reads: transcript([["Bash", { command: "cat ~/.agents/skills/shop-orders/SKILL.md" }, SKILL]]),
      lists: transcript([["Bash", { command: "ls ~/.agents/skills/shop-orders/SKILL.md" }, "SKILL.md"]]),
      guide: `grep -q "$SHOP_URL/docs/keys" ~/.codex/AGENTS.md && touch made${transcript([], said)}`,
    };
    await using agent = puppet(({ variant }) => calls + (scripts[variant] ?? ""));
    const arms = [
      "html",
      ...["reads", "lists"].map((name) => ({ ...INSTALLING[1], name, env: { VARIANT: name } })),
      { ...INSTALLING[2], env: { VARIANT: "guide" } },
    ];
    const [scenario, cwd] = [shopScenario(shop, MADE, withSkills(arms)), folder()];
    const ran = await runArms(scenario, agent, ["--json"], cwd);
    expect(ran.code, ran.stderr).toBe(0);
    const report = ran.json();
    expect(report.arms.map(({ passes, uptake }) => [passes, ...uptake.surfaces.slice(5)])).toEqual([
      [0],
      [0, { surface: "installed-skills", offered: 1, used: 1, triedWhileOff: 0 }],
      [0, { surface: "installed-skills", offered: 1, used: 0, triedWhileOff: 0 }],
      [1, { surface: "instructions", offered: 1, used: 0, unknown: 1, triedWhileOff: 0 }],
    ]);
    expect(report.comparisons.map(({ surfaceUse }) => surfaceUse.helped)).toEqual(Array(3).fill("untested"));
    expect(report.findings.filter(({ line }) => line !== null)).toMatchObject([
      { source: "skills/orders/SKILL.md", line: 12, status: "confirmed", trials: 0, onlyRead: 1 },
      { source: "house-rules.md", page: "installed:instructions", line: 3, status: "lead" },
    ]);

    const path = join(scenario, "docs/house-rules.md");
    writeFileSync(path, `${readFileSync(path, "utf8")}One more line.\n`);
    expect((await runArms(scenario, agent, [], cwd)).stderr).toContain("arms (guide)");
  });

  test("are refused where nothing would be installed, or the prompt would deny it", async () => {
    expectRefusal(await pdesk(["serve", idle(), "--arm", "skill"]), "pdesk run");
    const bare = idle([{ ...INSTALLING[1], name: "skills", mode: "none" }]);
    expectRefusal(await pdesk(["run", bare, "--agent", "cmd:true", "--dry-run"]), "has no docs");
  });
});

test("audit places faults in skills and instructions", async () => {
  const rules = "# Rules\n\nSee [keys](https://acme.example/help/key) and [ours](src/ours.md).\n";
  const { rows } = await audited({}, [
    idle(INSTALLING, { ...REFUNDS, "docs/house-rules.md": rules }),
    "--no-send",
  ]);
  expect(rows).toEqual([
    "confirmed wrong skills/orders/SKILL.md:12 order > orders",
    "confirmed wrong skills/refunds/skill.md:5 references/gone.md",
    "lead wrong house-rules.md:3 https://acme.example/help/key",
  ]);
});
