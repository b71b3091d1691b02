import { describe, expect, test } from "bun:test";
import { folder, pdesk } from "../support/pdesk.ts";
import { puppet } from "../support/puppet.ts";
import { shopApi, shopScenario } from "../support/shop.ts";
import { MADE, runArms, transcript, withSkills } from "../support/skills.ts";

describe.concurrent("arms that install", () => {
  test("signposts tests one thing in each arm, and the report tells offered, loaded and helped apart", async () => {
    await using shop = shopApi();
    // Only the installed skill gets the work done. Every agent fetches one page, and calls its tool for skills.
    await using agent = puppet(
      ({ prompt }) =>
        `curl -s ${/http:\S+\d/.exec(prompt)[0]}/docs/orders >/dev/null; test -e "$PDESK_SKILLS/shop-orders/SKILL.md" && touch made${transcript([["Skill", { skill: "shop-orders" }, "Launching"]])}`,
    );
    const cwd = folder();
    const scenario = shopScenario(shop, MADE, withSkills(["signposts"]));
    const ran = await runArms(scenario, agent, ["-k", "5", "--json"], cwd);
    expect(ran.code, ran.stderr).toBe(0);
    expect(
      ran
        .json()
        .comparisons.map(({ differences, surfaceUse: { surfaces, helped } }) => [
          differences.map(({ text }) => text).join(),
          ...surfaces.map(({ surface, offered, used }) => `${surface} ${offered} ${used}`),
          helped,
        ]),
    ).toEqual([
      ["adds pointer", "pointer 5 5", "not_shown"],
      ["adds skills", "skills 5 0", "never_loaded"],
      ["installs skills/shop-orders", "installed-skills 5 5", "more_passes"],
    ]);
    const { stdout } = await pdesk(["report", "out"], { cwd });
    expect(stdout).toMatch(/installed-skills .*5 of 5 +5 of 5 +yes: more passes/);
  });
});
