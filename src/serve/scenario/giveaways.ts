import { listOf } from "../../record/formats/scenario-fields.ts";
import type { Giveaway } from "../../record/formats/task-check.ts";
import { asObject, asText, isObject, parseJson } from "../../system/json.ts";
import { ROUTE } from "../docs/openapi/spec.ts";
import type { LoadedScenario } from "./load.ts";
import type { ScenarioTask } from "./tasks.ts";

const NAME = /[A-Za-z_$][\w$-]*/g;
const QUOTED_NAME = /`([\w$-]+)`|"([\w$-]+)" ?:|[?&]([\w$-]+)=/g;
const PATH =
  /(?:\b(GET|POST|PUT|PATCH|DELETE) +`?|(?<![\w./<>~-]))(?:https?:\/\/[^\s/]+)?((?:\/[\w{}:<>.-]+)+)/g;
/** No customer would write it so: `createOrder`, `per_page`, `Idempotency-Key`. */
export const LOOKS_LIKE_CODE = /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z\d]|-[A-Z]/;

/**
 * For each task of a scenario, the operations, fields and facts that its prompt spells out. A plain word such as "search"
 * or "price" is what a customer says too, so it counts only where it is quoted as code and the evidence asks for that field.
 */
export function giveawayFinder(scenario: LoadedScenario): (task: ScenarioTask) => Giveaway[] {
  const operations = scenario.operations();
  const ids = new Set(operations.map(({ id }) => bare(id)));
  const fields = fieldsIn(parseJson(scenario.corpus.openapi?.() ?? ""));
  const { basePath = "", mount = "" } = scenario.apiLayout ?? {};

  return ({ prompt, outcomes, source }) => {
    const steps = source.config.outcomes.flatMap(({ evidence = [] }) => evidence);
    const calls = steps.flatMap((step) => [...listOf(step.calls), ...listOf(step.never)]);
    const asked = new Set(
      calls.flatMap((call) =>
        typeof call === "string"
          ? []
          : Object.keys(call.with ?? {})
              .flatMap((key) => key.split("."))
              .map(bare),
      ),
    );
    const named = [
      ...outcomes.flatMap((outcome) => outcome.operations),
      ...calls.flatMap((call) => (typeof call === "string" ? call : listOf(call.operation))),
    ];
    const routes = [
      ...operations.flatMap(({ path, webhook }) => (webhook ? [] : path)),
      ...named.flatMap((name) => ROUTE.exec(name)?.[2] ?? []),
    ].flatMap((path) => [path, basePath + path, mount + basePath + path]);
    // The prompt must name the app's own routes, or no step could find them.
    const own = JSON.stringify(steps.map(({ calls: _, never: __, ...step }) => step));

    const found = new Map<string, Giveaway["kind"]>();
    const text = prompt.replaceAll("{url}", "http://sandbox");
    for (const [whole, verb, written = ""] of text.matchAll(PATH)) {
      const path = written.replace(/[.:]+$/, "");
      const isOwn = !whole.includes("//") && own.includes(path.split(/\/[{:<]/)[0] ?? path);
      if (!isOwn && routes.some((route) => fits(route, path)))
        found.set(verb ? `${verb} ${path}` : path, "operation");
    }
    for (const name of (text.match(NAME) ?? []).filter((each) => LOOKS_LIKE_CODE.test(each))) {
      const key = bare(name);
      if (ids.has(key) || named.includes(name)) found.set(name, "operation");
      else if (asked.has(key) || fields.has(key)) found.set(name, "field");
    }
    for (const [, ...groups] of text.matchAll(QUOTED_NAME)) {
      const name = groups.find(Boolean) ?? "";
      if (asked.has(bare(name)) && !found.has(name)) found.set(name, "field");
    }
    for (const fact of outcomes
      .flatMap(({ facts }) => facts)
      .map((each) => (typeof each === "string" ? each : each.text)))
      if (
        !/^[A-Z]?[a-z]+$/.test(fact) &&
        text.includes(fact) &&
        ![...found.keys()].some((each) => each.includes(fact))
      )
        found.set(fact, "fact");
    return Array.from(found, ([each, kind]) => ({ kind, text: each }));
  };
}

/** An SDK spells a name in its own language's way. */
function bare(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, "");
}

function fits(route: string, path: string): boolean {
  const [wanted, given] = [route.split("/"), path.split("/")];
  const isParameter = (step: string): boolean => step.startsWith("{");
  return (
    wanted.length === given.length &&
    wanted.some((step) => step !== "" && !isParameter(step)) &&
    wanted.every((step, at) => isParameter(step) || step === given[at])
  );
}

/** The names of all the properties and parameters in an OpenAPI document. */
function fieldsIn(spec: unknown): Set<string> {
  const fields = new Set<string>();
  const waiting = [spec];
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    if (isObject(node)) {
      for (const name of Object.keys(asObject(node.properties))) fields.add(bare(name));
      if (node.in !== undefined) fields.add(bare(asText(node.name) ?? ""));
    }
    for (const child of Object.values(node ?? {})) if (typeof child === "object") waiting.push(child);
  }
  return fields;
}
