import { version } from "../../../package.json";
import type { WordedFinding } from "../../record/formats/finding.ts";
import type { JsonObject } from "../../system/json.ts";
import { grouped } from "../../system/text/plural.ts";
import { findingText } from "../findings/section.ts";
import type { AuditResult } from "./result.ts";

/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;

const RULES = {
  spec: {
    short: "A request disagrees with the API's description",
    help: "The page and the OpenAPI file differ on a path, a verb, a parameter or a field. Mend whichever is wrong.",
  },
  sample: {
    short: "The test server refuses a request",
    help: "pdesk sent the request as the page shows it. Mend the page, or say on it what must be done first.",
  },
  sdk: {
    short: "A sample uses a name that the SDK lacks",
    help: "The language's own checker finds no such name in the SDK. Write the name that the SDK has.",
  },
  fact: {
    short: "A page lacks a fact that the scenario needs",
    help: "The scenario lists a phrase that the page must hold. Put it on the page, or mend the scenario.",
  },
  link: {
    short: "A link leads nowhere",
    help: "The page, file or heading is not there. Point the link at what is meant, or add a redirect.",
  },
  unreachable: {
    short: "No link leads to a page",
    help: "An agent that follows links never finds the page. Link to it, list it in the navigation, or mark it as hidden.",
  },
};

/** `pathOf` gives the path from the repository's root of a file of the docs. */
export function auditAsSarif(result: AuditResult, pathOf: (source: string) => string): JsonObject {
  const rules = Object.entries(RULES).map(([id, { short, help }]) => ({
    id,
    shortDescription: { text: short },
    fullDescription: { text: `${short}.` },
    help: { text: help },
    properties: { tags: ["documentation"] },
  }));
  const dropped = result.findings.length - MOST_RESULTS;
  const notices = [
    result.summary,
    ...(dropped > 0 ? [`The last ${grouped(dropped)} findings are left out: see --json.`] : []),
    ...result.checks.flatMap(({ title, unchecked }) =>
      unchecked.map(({ count, text }) => `${title}, not checked: ${grouped(count)} ${text}.`),
    ),
  ];
  const notifications = notices.map((text) => ({ level: "note", message: messageOf(text) }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "pdesk", semanticVersion: version, rules } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        columnKind: "utf16CodeUnits",
        results: result.findings.slice(0, MOST_RESULTS).map((finding) => sarifResult(finding, pathOf)),
        properties: { checks: result.checks },
      },
    ],
  };
}

function sarifResult(finding: WordedFinding, pathOf: (source: string) => string): JsonObject {
  const { id, source, page, line, kind, status, evidence } = finding;
  const text = findingText(finding);
  // A page of a site has no file in the repository, and an alert needs a place all the same.
  const path = source === null ? (page ?? "").replace(/^\/+/, "") || "index.html" : pathOf(source);
  const uri = path.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return {
    ruleId: kind === "unreachable" ? kind : evidence[0]?.by,
    level: status === "confirmed" ? "error" : "note",
    message: messageOf([...text.evidence, text.fix, text.alsoOn].filter(Boolean).join(" ")),
    locations: [
      {
        physicalLocation: { artifactLocation: { uri }, region: { startLine: line ?? 1, endLine: line ?? 1 } },
      },
    ],
    partialFingerprints: { primaryLocationLineHash: `${id}:1` },
    properties: { kind, status },
  };
}

/** In a message, brackets make a link and braces a placeholder. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}
