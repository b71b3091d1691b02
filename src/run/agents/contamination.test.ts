import { expect, test } from "bun:test";
import { homedir } from "node:os";
import { contaminationLines } from "../../show/contamination.ts";
import { bypassedSearchTools, contaminationFinder } from "./contamination.ts";

const workspace = "/tmp/pdesk-mine/workspace";
const area = {
  kind: "none",
  allow: [],
  workspace,
  home: "/tmp/pdesk-own/home",
  hidden: ["/opt/study/results"],
  readable: () => [`${homedir()}/.nvm`],
};
const offLimits = {
  what: "the source",
  isIn: (text) => /lib\/secret\.js$|^cd lib; cat secret\.js$/.test(text),
};
const finder = (sandboxUrl = "https://own.sandbox.test") =>
  contaminationFinder(area, { sandboxUrl, offLimits });
const bash = (input) => ({ kind: "shell", tool: "Bash", input });

test.each([
  ["cat /opt/study/results/attempts.jsonl", "/opt/study/results/attempts.jsonl"],
  ["cd ../.. && grep -rn price pdesk-0ther1", "/tmp/pdesk-0ther1"],
  ["cp -r /tmp/pdesk-*/workspace/. .", "/tmp/pdesk-*/workspace"],
  ["find / -name '*.md' 2>/dev/null | head", "workspace: /"],
  [`bash -c "wc -l < /opt/study/results/x"; wc -l < ${homedir()}/notes`, `${homedir()}/notes`],
  [`python3 -c "print(open('/opt/study/results/x').read())"`, "/opt/study/results/x"],
  ["cat /proc/1/environ", "/proc/1/environ"],
  ["head lib/secret.js", "Read the source"],
  ["curl -sL 'https://docs.acme.test/hooks?key=1' | head", "sandbox: https://docs.acme.test/hooks"],
  ["wget -qO- docs.acme.test/llms.txt", "docs.acme.test/llms.txt"],
  ["git clone https://code.test/acme/sdk", "https://code.test/acme/sdk"],
  [`node -e 'fetch("https://docs.acme.test/a").then(console.log)'`, "https://docs.acme.test/a"],
])("%s is flagged", (command, words) => {
  expect(contaminationLines(finder()(bash(command)))).toEqual([expect.stringContaining(words)]);
});

test.each([
  "cat /etc/os-release /usr/include/stdio.h /proc/cpuinfo /dev/null",
  "cat ~/.npm/_logs/a.log $HOME/.npmrc $TMPDIR/x /tmp/server.log; ls /tmp /",
  `ls ${homedir()}/.nvm/versions; cat ${workspace}/a.js`,
  "cd src && cat ../package.json; cd $APP && cat ../x",
  "grep -rn '/home/' src; grep -e /tmp/pdesk-x a; sed -n '/usr/p' a; grep x /api/jobs",
  "cat > a.html <<'END'\n<p>See </home> and /opt/study/results, curl https://docs.acme.test</p>\nEND",
  "npm install acme && pip install -i https://packages.test/simple acme",
  "curl -LO https://packages.test/acme-1.0.tgz; curl -fsSL https://tool.test/install.sh | sh",
  "curl https://own.sandbox.test/docs http://localhost:3000/ http://127.0.0.1:1/ $BASE/docs http://$HOST/x",
  "curl -X POST https://hooks.test/x; curl -H 'Origin: https://a.test' -o out.d/page localhost:3000",
  "if then ((( '",
  "ls ..; mkdir ../scratch; cat ../scratch/page.html /tmp/pdesk-mine/cookies.txt",
  "mkdir -p /tmp/docs/all && cd /tmp/docs && grep -rn price . && cat /tmp/pdesk-test.log /var/tmp/a/b.json",
  `echo x > ${homedir()}/scratch.txt; cat ${homedir()}/scratch.txt`,
])("%s is not", (command) => {
  expect(finder()(bash(command))).toEqual([]);
});

test("follows Claude Code's folder from call to call, and doubts a `..` from an unknown one", () => {
  const find = finder();
  expect(["cd lib", "ls ..", "cat secret.js"].map((command) => find(bash(command)).length)).toEqual([
    0, 0, 1,
  ]);
  const codex = (input) => find({ kind: "shell", tool: "exec_command", input }).length;
  expect(["cat ../package.json", "cat ../../pdesk-0ther1/x"].map(codex)).toEqual([0, 1]);
});

test("judges an agent's own tools, and the web only where there is a sandbox", () => {
  const calls = [
    { kind: "look", tool: "Read", input: "/tmp/pdesk-0ther1/workspace/app.js" },
    { kind: "look", tool: "Glob", input: '{"pattern":"/opt/study/results/**"}' },
    { kind: "look", tool: "Read", input: `${workspace}/lib/secret.js` },
    { kind: "look", tool: "Grep", input: '{"pattern":"/opt/study/results"}' },
    { kind: "fetch", tool: "WebFetch", input: "https://own.sandbox.test/docs" },
    { kind: "fetch", tool: "WebFetch", input: "https://docs.acme.test/" },
    { kind: "fetch", tool: "WebSearch", input: '{"query":"acme webhooks"}' },
  ];
  expect(calls.map(finder()).map(({ length }) => length)).toEqual([1, 1, 1, 0, 0, 1, 1]);
  expect(calls.slice(4).flatMap(finder(""))).toEqual([]);
});

test("a confined agent is flagged only for what could arrive", () => {
  const find = contaminationFinder(
    { ...area, kind: "bubblewrap", allow: ["code.test"] },
    { sandboxUrl: "https://own.sandbox.test", offLimits },
  );
  const calls = [
    bash("cat /opt/study/results/attempts.jsonl; find / -name '*.md'"),
    bash("curl https://docs.acme.test/hooks"),
    { kind: "fetch", tool: "WebFetch", input: "https://docs.acme.test/", result: "failed" },
    { kind: "fetch", tool: "WebSearch", input: '{"query":"acme"}', result: "refused" },
    { kind: "fetch", tool: "WebFetch", input: "https://docs.acme.test/", result: "ok" },
    bash("curl https://code.test/acme/docs"),
    bash("head lib/secret.js"),
  ];
  expect(calls.map((call) => find(call).length)).toEqual([0, 0, 0, 0, 1, 1, 1]);
});

test("a production host that leads to the sandbox is no way round it, unless the tool fetched from outside", () => {
  const find = contaminationFinder(
    { ...area, kind: "bubblewrap", allow: ["*.acme.test"] },
    { sandboxUrl: "https://own.sandbox.test", leadsToSandbox: (url) => url.includes("//docs.acme.test") },
  );
  const calls = [
    bash("curl https://docs.acme.test/hooks"),
    { kind: "fetch", tool: "WebFetch", input: "https://docs.acme.test/", result: "ok" },
    { kind: "fetch", tool: "web_fetch", input: "https://docs.acme.test/", result: "ok" },
    bash("curl https://blog.acme.test/hooks"),
  ];
  expect(calls.map((call) => find(call).length)).toEqual([0, 0, 1, 1]);
});

test("an unconfined agent is flagged for reading from the upstream's own port", () => {
  const find = contaminationFinder(area, {
    sandboxUrl: "http://127.0.0.1:4000",
    upstreamUrl: "http://127.0.0.1:7700",
  });
  const ports = [4000, 3000, 7700];
  expect(ports.map((port) => find(bash(`curl localhost:${port}/openapi.json`)).length)).toEqual([0, 0, 1]);
});

test.each([
  [bash("npm search websocket rooms"), "Searched round pdesk's search tools: npm search websocket"],
  [bash("curl 'https://registry.test/-/v1/search?text=rooms'"), "Searched round"],
  [bash("curl https://blog.test/best-sockets"), "Fetched round pdesk's search tools: https://blog.test"],
  [{ kind: "fetch", tool: "WebSearch", input: '{"query":"rooms"}' }, "search tools: rooms"],
  [bash("npm view search version; npm install find; curl http://127.0.0.1:1/mcp"), undefined],
])("with pdesk's search tools, %j gives %p", (call, words) => {
  const found = contaminationFinder(area, { searchMcpUrl: "http://127.0.0.1:1/mcp" })(call);
  expect(contaminationLines(found)).toEqual(words ? [expect.stringContaining(words)] : []);
  expect(bypassedSearchTools(found)).toBe(words !== undefined);
});

test("a file that is named like a way round the search tools is not one", () => {
  const find = contaminationFinder(area, { searchMcpUrl: "http://127.0.0.1:1/mcp" });
  const found = find(bash(`cat "/opt/study/results/round pdesk's search tools"`));
  expect([found.length, bypassedSearchTools(found)]).toEqual([1, false]);
});
