import type { CheckResult } from "../../record/formats/audit.ts";
import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { SampleEvidence, SampleUnchecked } from "../../record/formats/sample-evidence.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { EXIT, PdeskError } from "../../system/error.ts";
import { asObject, parseJson } from "../../system/json.ts";
import { detail, progress, warn } from "../../system/log.ts";
import { secretsInAccount } from "../../system/secrets/find.ts";
import { rememberAccount } from "../../system/secrets/known.ts";
import { count } from "../../system/text/plural.ts";
import { type CheckedItem, checkResult } from "../check-result.ts";
import { placeAt } from "../place.ts";
import { type DocRequest, requestsIn } from "../requests/requests.ts";
import { isHistory } from "../spec/on-purpose.ts";
import { childrenOf, type Routes, routesOf } from "../spec/routes.ts";
import { type ApiPaths, CREDENTIAL, outgoing, productionPath, variableKey } from "./outgoing.ts";
import { confirms, type Refusal, refusalEvidence, refusalFinding } from "./refusals.ts";
import { openTestServer, refuseProduction, type TestServer } from "./test-server.ts";

/** `own` sends only to a server that pdesk starts, and `any` to `api.upstream` too. */
export type Sending = "none" | "own" | "any";

export interface SentRequests extends CheckResult<SampleUnchecked> {
  /** The findings of the OpenAPI file, with what the server said of them. */
  disagreements: Finding[];
}

interface Sample {
  docs: DocsText;
  request: DocRequest;
  path: string;
  isDescribed: boolean;
}

/** Sends the whole requests of the texts to the scenario's test server, in order. No command of theirs is run. */
export async function sendRequests(
  scenario: LoadedScenario,
  texts: readonly DocsText[],
  disagreements: readonly Finding[],
  { send, signal }: { send: Sending; signal: AbortSignal },
): Promise<SentRequests> {
  const shown = texts.flatMap((docs) =>
    requestsIn(docs).flatMap((request) =>
      /^(curl|http|script)$/.test(request.written) ? { docs, request } : [],
    ),
  );
  const noneSent = (reasons: SampleUnchecked[]): SentRequests => ({
    ...checkResult(reasons),
    disagreements: [...disagreements],
  });
  const { api } = scenario.source.config;
  const isOwn = api?.command !== undefined || api?.mock !== undefined;
  if (!scenario.startApi) return noneSent(shown.map(() => "no_server"));
  if (send === "none") return noneSent(shown.map(() => "turned_off"));
  if (send === "own" && !isOwn) return noneSent(shown.map(() => "not_asked"));
  refuseProduction(scenario);

  const paths: ApiPaths = {
    routes: routesOf(scenario.describedApi ?? { spec: {}, hosts: api?.hosts ?? [], isMock: false }),
    basePath: scenario.apiLayout?.basePath ?? "",
    paths: api?.paths ?? [],
  };
  const held: SampleUnchecked[] = [];
  const samples: Sample[] = [];
  for (const each of shown) {
    const found = isHistory(each.docs) ? "history" : productionPath(each.request, paths);
    if (typeof found === "string") held.push(found);
    else samples.push({ ...each, ...found });
  }
  if (samples.length === 0) return noneSent(held);

  await using server = await openTestServer(scenario, signal).catch((error: unknown) => {
    if (!(error instanceof PdeskError) || error.exitCode !== EXIT.environment || signal.aborted) throw error;
    return void warn(`No request was sent. ${error.message} ${error.remedy}`);
  });
  if (!server) return noneSent([...held, ...samples.map(() => "not_started" as const)]);
  progress(`Sending ${count(samples.length, "request")} to the test server`);
  const { judged, weighed } = await sendAll(server, samples, disagreements, paths.routes);
  return {
    ...checkResult([...held, ...judged]),
    disagreements: disagreements.map((finding) => weighed.get(finding) ?? finding),
  };
}

async function sendAll(
  server: TestServer,
  samples: readonly Sample[],
  disagreements: readonly Finding[],
  routes: Routes,
): Promise<{ judged: CheckedItem<SampleUnchecked>[]; weighed: Map<Finding, Finding> }> {
  const objectionsTo = objections(disagreements);
  const weighed = new Map<Finding, Finding>();
  const weigh = (finding: Finding, evidence: SampleEvidence, status = finding.status): void =>
    void weighed.set(finding, { ...finding, status, evidence: [...finding.evidence, evidence] });
  const account = Object.entries(server.variables);
  const known = new Map(account.map(([name, value]) => [variableKey(name), value]));
  const [key, otherKey] = account.flatMap(([name, value]) => (CREDENTIAL.test(name) ? value : []));

  const judge = async (sample: Sample): Promise<CheckedItem<SampleUnchecked>> => {
    const sent = outgoing(sample.request, sample.path, known, otherKey ? undefined : key);
    const answer = await server.send(sent);
    if (answer === "elsewhere") return answer;
    const { docs, request, path } = sample;
    const where = docs.source === null ? docs.pages[0] : `${docs.source}:${request.line}`;
    detail(() => `${answer?.status ?? "---"} ${sent.verb} ${path.replace(/\?.*/, "")} (${where})`);
    if (!answer || answer.status >= 500) return "no_answer";
    const objected = objectionsTo(sample);
    if (answer.status < 400) {
      learnKeys(answer.text, known);
      for (const finding of objected) {
        const [spec] = finding.evidence;
        if (spec?.by !== "spec" || spec.isMock) continue;
        const code = spec.code === "unknown" ? "ignorable" : "accepted";
        weigh(finding, { by: "sample", code, status: answer.status });
      }
      return [];
    }
    const values = [...(sent.headers?.values() ?? [])];
    const refusal: Refusal = {
      ...{ ...sample, ...answer, isFilled: sent.isFilled },
      isDescribed: sample.isDescribed && objected.length === 0,
      isSignedIn: key !== undefined && values.some((value) => value.includes(key)),
      async hasRealPath(finding) {
        const record = recordIn(sample.path, finding, routes);
        const found = record && (await server.send({ verb: "GET", path: record, headers: sent.headers }));
        return !record || (typeof found === "object" && found.status < 300);
      },
    };
    let isExplained = false;
    for (const finding of objected) {
      if (!(await confirms(refusal, finding))) continue;
      weigh(finding, refusalEvidence(answer, "confirms"), "confirmed");
      isExplained = true;
    }
    return isExplained ? [] : refusalFinding(refusal);
  };

  const judged: CheckedItem<SampleUnchecked>[] = [];
  for (const sample of samples) judged.push(await judge(sample));
  return { judged, weighed };
}

/** What the OpenAPI file has against the lines of a request. */
function objections(disagreements: readonly Finding[]): (sample: Sample) => Finding[] {
  const onRequests = disagreements.filter(
    ({ evidence: [spec] }) => spec?.by === "spec" && !("part" in spec && spec.part === "response"),
  );
  const byText = Map.groupBy(onRequests, ({ source, page }) => source ?? page);
  return ({ docs, request: { line, lastLine } }) =>
    (byText.get(docs.source ?? docs.pages[0] ?? null) ?? []).filter((finding) => {
      if (finding.line !== null) return finding.line >= line && finding.line <= lastLine;
      return Array.from({ length: lastLine - line + 1 }, (_, at) => placeAt(docs, line + at).id).includes(
        finding.id,
      );
    });
}

/** A page may get a key with one request, and use it by its name in the next. */
function learnKeys(answer: string, known: Map<string, string>): void {
  for (const [name, value] of Object.entries(asObject(parseJson(answer)))) {
    if (typeof value !== "string" || !/(?:key|token|._id)$/i.test(name) || known.has(variableKey(name)))
      continue;
    known.set(variableKey(name), value);
    if (CREDENTIAL.test(name)) rememberAccount(secretsInAccount({ [name]: value }));
  }
}

/** The path as the OpenAPI file would have it, up to its last example id. Undefined where it has none. */
function recordIn(path: string, finding: Finding | undefined, { root }: Routes): string | undefined {
  const written = path.replace(/\?.*/s, "").split("/").slice(1);
  const steps = written.map((step) => (step === finding?.wrong ? (finding.instead ?? step) : step));
  let nodes = [root];
  let end = 0;
  for (const [at, step] of steps.entries()) {
    const isFixed = nodes.some(({ fixed }) => fixed.has(step));
    nodes = nodes.flatMap((node) => childrenOf(node, step));
    if (!isFixed && (nodes.length > 0 || /\d/.test(step))) end = at + 1;
  }
  return end === 0 ? undefined : `/${steps.slice(0, end).join("/")}`;
}
