import { expect, test } from "bun:test";
import { parseScenario } from "./scenario-parser.ts";

const START = "name: acme\nprompt: Build it\n";

const SUITE = "name: acme\ntasks: [{ id: a, prompt: b }]\n";
const STEP = `${START}outcomes: [{ title: a, pages: [b], evidence: [`;

function refusal(text) {
  try {
    parseScenario(text, "scenario.yaml");
  } catch (error) {
    return error;
  }
}

test.each([
  ["name: acme", "prompt is missing", "request given to the agent"],
  [`${START}outcome: []`, "line 3: outcome is not a known key", "outcomes"],
  [`${START}docs:\n  foldr: x`, "line 4: docs.foldr is not a known key", "folder, site"],
  [`${START}docs: ./docs`, "docs should be a set of keys", "folder or site"],
  [`${START}docs: { folder: a, site: b }`, "docs needs exactly one of folder and site", "Use folder"],
  [`${START}docs: { folder: "" }`, "docs.folder is empty", "folder of .md"],
  [`${START}docs: { folder: a, hosts: https://a.test }`, "docs.hosts should be a list", "a list of"],
  [`${START}docs: { folder: a, hosts: [a.test] }`, "docs.hosts[0] is not an http", "https://example.com"],
  [`${START}docs: { folder: a, nav: some }`, "docs.nav should be", "all, or index"],
  [`${START}docs: { folder: a, strict: yes }`, "docs.strict should be true or false", "true if"],
  [`${START}docs: { folder: a, redirects: { old: /new } }`, "docs.redirects.old is not a path", "/old/"],
  [`${START}api: { upstream: "http://u:p@a.test" }`, "api.upstream is not an http", "test server"],
  [`${START}api: { command: x, startTimeoutSeconds: 0 }`, "api.startTimeoutSeconds is below 1", "3600"],
  [`${START}api: { mock: parts-desk, command: x }`, "api.mock cannot stand beside", "Remove one"],
  [`${START}api: { files: x }`, "api.files has no command", "Add api.command"],
  [`${START}outcomes: [{ title: a, facts: [b] }]`, "outcomes[0].pages is missing", "pages that carry"],
  [`${START}tasks: all`, "line 2: prompt cannot stand beside tasks", "into a task"],
  [`${SUITE}outcomes: [{ title: a }]`, "line 3: outcomes cannot stand beside tasks", "into a task"],
  [`${SUITE}grader: parts-desk`, "grader is for a scenario of one task", "Remove it"],
  [`${SUITE}arms: [{ name: a, prompt: b }]`, "arms[0].prompt would replace the request", "hint"],
  ["name: a\ntasks: []", "tasks is empty", "task.yaml"],
  ["name: a\ntasks: [{ prompt: b }]", "tasks[0].id is missing", "--task"],
  ["name: a\ntasks: [{ id: a/b, prompt: b }]", "tasks[0].id is not up to 60", "add-search"],
  ["name: a\ntasks: [{ id: a, prompt: b, startr: c }]", "tasks[0].startr is not a known key", "starter"],
  [
    "name: a\ntasks: [{ id: a, prompt: b, outcomes: [{ title: c }, { id: 1, title: d }] }]",
    "tasks[0].outcomes[1].id repeats 1",
    "own number",
  ],
  [`${START}outcomes: [{ title: a, pages: [b], facts: [404] }]`, "facts[0] should be text", "quoted text"],
  [
    `${START}outcomes: [{ title: a, pages: [b], facts: [{ text: c }] }]`,
    "facts[0].page is missing",
    "{text, page}",
  ],
  [
    `${START}arms: [html, { name: a, withold: b }]`,
    "arms[1].withold is not a known key",
    "name, mode, withhold",
  ],
  [`${START}arms: [{ mode: html }]`, "arms[0].name is missing", "arm's name"],
  [`${START}arms: ship`, "arms should be a list", "the control first"],
  [`${STEP}{ call: a }]}]`, "evidence[0].call is not a known key", "calls, never"],
  [
    `${STEP}{ calls: [a, { operation: b, statu: 201 }] }]}]`,
    "calls[1].statu is not a known key",
    "operation, status",
  ],
  [
    `${STEP}{ calls: { operation: b, status: ok } }]}]`,
    "calls.status is neither a status nor a class",
    "Default: 2xx",
  ],
  [`${STEP}{ calls: [{ status: 201 }] }]}]`, "calls[0].operation is missing", "operationId"],
  [`${STEP}{ calls: [] }]}]`, "calls is empty", "in this order"],
  [`${STEP}{ press: { a: b } }]}]`, "press should be text or a list, not a set of keys", "button"],
  [`${STEP}{ webhook: { path: /a, secret: S } }]}]`, "webhook.scheme is missing", "stripe"],
  [
    `${START}outcomes: [{ title: a, pages: [b] }, { id: 1, title: a, pages: [b] }]`,
    "outcomes[1].id repeats 1",
    "own number",
  ],
  [`${START}format: 2`, "format is 2", "Update pdesk"],
  [`${START}name: again`, "line 3: not valid YAML", "each key once"],
  ["", "holds no keys", "pdesk init"],
])("a mistake is named with its key and a remedy: %j", (text, message, remedy) => {
  const error = refusal(text);
  expect(error.message).toContain(message);
  expect(error.remedy).toContain(remedy);
  expect(error.exitCode).toBe(2);
});
