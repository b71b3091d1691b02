import { describe, expect, test } from "bun:test";
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buildApp } from "../src/grade/app/app.ts";
import { findConfinement } from "../src/system/process/find-confinement.ts";
import { barePath, filesUnder, programs, runTasks, task } from "./support/agents.ts";
import { BINARY, CONFINES, folder } from "./support/pdesk.ts";

describe.if(CONFINES)("under bubblewrap", () => {
  test.concurrent("where it fails, run stops before the agent starts, unless it is told to go unconfined", async () => {
    const env = { PATH: barePath(programs({ bwrap: "#!/bin/sh\necho bwrap: no namespaces >&2; exit 1\n" })) };
    const home = folder({ "notes.txt": "mine" });
    const agent = `cmd:touch made\nrm ${home}/notes.txt`;
    const refused = await runTasks(agent, [task("a")], { env, home });
    expect([refused.code, refused.attempts, existsSync(join(home, "notes.txt"))]).toEqual([3, [], true]);
    expect(refused.stderr).toMatch(/no namespaces.*user namespaces.*--unconfined/s);

    const { attempts, stdout } = await runTasks(agent, [task("a")], { env, home, args: ["--unconfined"] });
    expect(attempts).toMatchObject([{ status: "pass", confinement: "none" }]);
    expect(stdout).toMatch(/unconfined/i);
  });

  test.concurrent("a variable for the loader reaches the confined program, and not those that confine it", async () => {
    await using enclosure = await (await findConfinement([])).enclose();
    const env = { LD_PRELOAD: "/no/such.so", PATH: process.env.PATH };
    const command = enclosure.confine(
      { argv: ["/bin/sh", "-c", "echo $LD_PRELOAD"], cwd: "/", env },
      { writable: [] },
    );
    const child = Bun.spawn(command.argv, { env: command.env, stderr: "pipe" });
    const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text()]);
    // The loader complains once for each program that it starts with the variable.
    expect([stdout, stderr.match(/such\.so/g).length]).toEqual(["/no/such.so\n", 1]);
  });

  test.concurrent("an agent sees its own script's folder, but no results, history, home, trial or process", async () => {
    const [home, elsewhere] = [folder({ "notes.txt": "PRIVATE" }), folder({ "other.txt": "PRIVATE" })];
    const script = `#!/bin/sh
      here=$(dirname "$0")
      cat "$here/beside" "$here/.env" "$here/.git/HEAD" "$here"/results/* "$here"/earlier/* ${home}/notes.txt ${home}/.config/pdesk/* ${elsewhere}/* ${BINARY} > made
      ps -e -o comm= > processes
      for place in "$here" "$here/results" ${home} ${elsewhere} /usr /; do touch "$place/written" && echo "$place"; done > written`;
    const cwd = programs({
      "agent.sh": script,
      beside: "shown",
      ".env": "PRIVATE",
      ".git/HEAD": "PRIVATE",
      "earlier/experiment.json": "PRIVATE",
    });
    const { attempts, fileOf } = await runTasks("cmd:./agent.sh", [task("one")], { cwd, home });
    expect(attempts).toMatchObject([{ status: "pass", confinement: "bubblewrap" }]);
    expect([fileOf(attempts[0], "made"), fileOf(attempts[0], "written")]).toEqual(["shown", ""]);
    expect(fileOf(attempts[0], "processes")).not.toContain("pdesk");
  });

  test.concurrent("a project that a container keeps in /opt is hidden, and the programs there still run", async () => {
    const opt = programs({
      "shop/api/server.js": "PRIVATE",
      "shop/evals/c.json": JSON.stringify({ name: "c", attempts: 1, tasks: [task("a")] }),
      "shop/tools/bin/own": "#!/bin/sh\nprintf own",
      "other/data": "shown",
    });
    const out = join(folder(), "out");
    const agent = "cmd:true\n(own; cat /opt/shop/api/* /opt/other/data) > made";
    const inContainer = [
      Bun.which("bwrap"),
      "--dev-bind",
      "/",
      "/",
      "--bind",
      opt,
      "/opt",
      "--chdir",
      "/opt/shop/evals",
    ];
    await Bun.spawn([...inContainer, BINARY, "run", "--corpus", "c.json", "--agent", agent, "--out", out], {
      env: { PATH: barePath("/opt/shop/tools/bin"), HOME: folder() },
      stdio: ["ignore", "ignore", "ignore"],
    }).exited;
    const made = filesUnder(out).filter((path) => path.endsWith("/made"));
    expect(made.map((path) => readFileSync(path, "utf8"))).toEqual(["ownshown"]);
  });

  test.concurrent("tools installed under the home run, and the data beside them stays hidden", async () => {
    const shows = (path) => `#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/${path}"\n`;
    const home = programs({
      ...{ ".nvm/versions/node/v1/bin/by-nvm": shows("../lib/data"), ".nvm/versions/node/v1/lib/data": "a" },
      ...{ ".pyenv/shims/by-shim": shows("../versions/3/data"), ".pyenv/versions/3/data": "b" },
      ...{
        ".npm-global/lib/node_modules/x/cli": shows("../y/data"),
        ".npm-global/lib/node_modules/y/data": "c",
      },
      ...{
        ".local/share/pipx/venvs/x/bin/x": shows("../lib/data"),
        ".local/share/pipx/venvs/x/lib/data": "d",
      },
      ...{ ".local/share/tool/versions/2/tool": shows("data"), ".local/share/tool/versions/2/data": "e" },
      ...{ ".cargo/bin/by-cargo": shows("../../.rustup/data"), ".rustup/data": "f" },
      ...{
        ".cargo/credentials.toml": "PRIVATE",
        ".local/share/keyrings/login": "PRIVATE",
        ".local/lib/x": "",
      },
    });
    const links = {
      ".npm-global/bin/by-npm": "../lib/node_modules/x/cli",
      ".local/bin/by-pipx": join(home, ".local/share/pipx/venvs/x/bin/x"),
      ".local/share/tool/current": "versions/2",
      ".local/bin/by-installer": join(home, ".local/share/tool/current/tool"),
    };
    for (const [link, target] of Object.entries(links)) {
      mkdirSync(join(home, link, ".."), { recursive: true });
      symlinkSync(target, join(home, link));
    }
    const bins = [".nvm/versions/node/v1/bin", ".pyenv/shims", ".npm-global/bin", ".local/bin", ".cargo/bin"];
    const command = `cmd:true\n(by-nvm; by-shim; by-npm; by-pipx; by-installer; by-cargo; cd ${home}; cat .cargo/cred* .local/share/keyrings/*) > made`;
    const env = { PATH: barePath(...bins.map((bin) => join(home, bin))) };
    const { attempts, fileOf } = await runTasks(command, [task("one")], { home, env });
    expect(fileOf(attempts[0], "made")).toBe("abcdef");
  });

  test.concurrent("an agent that is linked from its checkout finds its other files", async () => {
    const home = programs({
      "agent/cli": '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/src/data" > made\n',
      ...{ "agent/src/data": "found", "agent/.git/HEAD": "", "bin/other": "" },
    });
    symlinkSync(join(home, "agent/cli"), join(home, "bin/my-agent"));
    const env = { PATH: barePath(join(home, "bin")) };
    const { attempts, fileOf } = await runTasks("cmd:my-agent", [task("one")], { home, env });
    expect(fileOf(attempts[0], "made")).toBe("found");
  });

  test.concurrent("what is hidden stays hidden under a link's name, and need not exist at first", async () => {
    const real = folder({ "shown.txt": "shown", "key.txt": "PRIVATE" });
    const link = join(folder(), "link");
    symlinkSync(real, link);
    const confinement = await findConfinement([join(real, "later"), join(link, "key.txt")]);
    await using enclosure = await confinement.enclose();
    mkdirSync(join(real, "later"));
    copyFileSync(join(real, "key.txt"), join(real, "later/x"));
    const script = `cat ${link}/* ${link}/*/* ${real}/* ${real}/*/*`;
    const { argv } = enclosure.confine(
      { argv: ["sh", "-c", script], cwd: "/", env: {} },
      { writable: [], readable: [link] },
    );
    expect(await Bun.spawn(argv, { stderr: "ignore" }).stdout.text()).toBe("shownshown");
  });

  test.concurrent("an app is built, tested and started within bounds, and its server in the background lives", async () => {
    const outside = folder({ "secret.txt": "PRIVATE" });
    const tries = (name) => `cat ${outside}/secret.txt > ${name}.txt; touch ${outside}/${name}; true`;
    const scripts = {
      build: tries("build"),
      test: tries("test"),
      start: `${tries("start")}; node server.js &`,
    };
    const server = `require("http").createServer((_, reply) => reply.setHeader("content-type", "text/html").end("<p>" + ["build", "start"].map((name) => require("fs").readFileSync(name + ".txt")))).listen(0, "127.0.0.1")`;
    const source = {
      app: folder({ "package.json": JSON.stringify({ scripts }), "server.js": server }),
      leftOut: [],
    };
    await using enclosure = await (await findConfinement([])).enclose();
    await using built = await buildApp(source, {
      enclosure,
      signal: new AbortController().signal,
    });
    expect((await built.test()).status).toBe("pass");
    await using app = await built.start();
    expect(await (await enclosure.fetch(new URL(app.url), {})).text()).toBe("<p>,");
    expect(["build", "test", "start"].filter((name) => existsSync(join(outside, name)))).toEqual([]);
  });
});
