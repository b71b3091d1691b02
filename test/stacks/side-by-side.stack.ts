import { describe, expect, test } from "bun:test";
import { appNamed, callbackScenario, checkCallback, meeting } from "../support/callback-app.ts";
import { CHECK_MS } from "../support/parts-desk-apps.ts";
import { CONFINES, folder, pdesk } from "../support/pdesk.ts";
import { attemptsIn, puppet } from "../support/puppet.ts";
import { writing } from "../support/shop.ts";
import { localServer } from "../support/webhooks.ts";

describe.if(CONFINES)("with a network each", () => {
  test(
    "eight apps on port 3000 pass together, and each is called back by its own API alone",
    async () => {
      const [cwd, allListen, answers] = [folder(), meeting(8), []];
      await using hall = localServer(async (request) => {
        if (request.method === "POST") answers.push(await request.text());
        else await allListen();
        return new Response();
      });
      await using agent = puppet(
        ({ prompt }, index) => `${writing({ "server.js": appNamed(`app${index}`) })}
          ACME_URL=${/http:\S+/.exec(prompt)[0]} node server.js >/dev/null 2>&1 &
          until curl -s localhost:3000/name >/dev/null; do sleep 0.1; done
          until curl -s ${hall.url}; do :; done
          curl -s -d "app${index} $(curl -s localhost:3000/name) $(curl -s localhost:3000)" ${hall.url}`,
      );
      const acme = callbackScenario();
      const flags = ["--arms", "html", "--k", "8", "--jobs", "8", "--allow", hall.url, "--out", "out"];
      const { code, stderr } = await pdesk(["run", acme, ...agent.flag, ...flags], { cwd });
      expect(code, stderr).toBe(0);
      expect(answers.sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7].map((n) => `app${n} app${n} <p>Called back`));
      expect(
        attemptsIn(cwd).map(({ status }) => status),
        stderr,
      ).toEqual(Array(8).fill("pass"));
    },
    3 * CHECK_MS,
  );

  test.concurrent("a webhook that went to another program on the app's port fails nobody", async () => {
    await using namesake = localServer(() => new Response());
    const source = appNamed("mine").replaceAll("3000", namesake.port);
    expect(await checkCallback(source)).toMatchObject({
      status: "undetermined",
      observed: expect.stringContaining(`has port ${namesake.port}`),
    });
    expect(await checkCallback(source.replace(/\?tell=[^"]+/, ""))).toMatchObject({ status: "fail" });
  });
});
