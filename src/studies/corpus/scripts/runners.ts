import type { Invocation } from "../../../system/shell/invocations.ts";

/** A program that finds tests by itself. */
export interface Runner {
  /** Tested against the program and its arguments. */
  call: RegExp;
  /** The files that it would take for tests, from its working folder. */
  finds: RegExp;
  /** Files that can tell it to skip them, whether seeded or added. */
  settings: string[];
  /** The key of package.json that can do the same. */
  key?: string;
}

const JS_TESTS = /((^|\/)(tests?|__tests__|spec)\/.*|(^|[/._-])(test|spec)|(^|\/)test-[^/]*)\.[cm]?[jt]sx?$/;

function configs(stem: string, endings = "js cjs mjs ts mts json"): string[] {
  return endings.split(" ").map((ending) => `${stem}.${ending}`);
}

const RUNNERS: Runner[] = [
  { call: /^(node|tsx) (.* )?--test( |$)|^(tap|tape|uvu|jasmine)( |$)/, finds: JS_TESTS, settings: [] },
  { call: /^(bun|deno) test\b/, finds: JS_TESTS, settings: ["bunfig.toml", "deno.json"] },
  { call: /^jest( |$)/, finds: JS_TESTS, settings: configs("jest.config"), key: "jest" },
  { call: /^vitest( |$)/, finds: JS_TESTS, settings: configs("vitest.config") },
  { call: /^ava( |$)/, finds: JS_TESTS, settings: configs("ava.config"), key: "ava" },
  {
    call: /^mocha( |$)/,
    finds: JS_TESTS,
    settings: configs(".mocharc", "js cjs json yml yaml"),
    key: "mocha",
  },
  {
    call: /^(pytest|py\.test|unittest|nose2)( |$)/,
    finds: /(^|\/)(test[^/]*|[^/]*_test|conftest)\.py$/,
    settings: ["conftest.py", "tests/conftest.py", "pytest.ini", "tox.ini", "pytest.py", "unittest.py"],
  },
  { call: /^go test\b/, finds: /_test\.go$/, settings: [] },
  { call: /^cargo (test|nextest)\b/, finds: /(^|\/)tests\/.*\.rs$/, settings: [".cargo/config.toml"] },
  {
    call: /^(rspec|rake)( |$)/,
    finds: /_(spec|test)\.rb$|(^|\/)(test_[^/]*\.rb|Rakefile)$/,
    settings: [".rspec"],
  },
  { call: /^(mvnw?|gradlew?) /, finds: /(^|\/)src\/test\//, settings: [] },
  { call: /^phpunit( |$)/, finds: /Test\.php$/, settings: ["phpunit.xml"] },
  { call: /^(bats|prove)( |$)/, finds: /\.(bats|t)$/, settings: [] },
];

export function runnerOf({ program, args }: Invocation): Runner | undefined {
  const line = [program, ...args].join(" ");
  return RUNNERS.find(({ call }) => call.test(line));
}
