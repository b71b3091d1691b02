import { Document, visit } from "yaml";
import type { AppShape, DraftOutcome } from "./draft-outcomes.ts";
import template from "./scenario-template.txt" with { type: "text" };

export interface ScenarioDraft {
  name: string;
  title: string;
  folder?: string;
  site?: string;
  docsHosts: string[];
  openapi?: string;
  llms?: string;
  mcp?: string;
  sdks: string[];
  assets: string[];
  upstream?: string;
  command?: string;
  apiHosts: string[];
  starter?: string;
  app: AppShape;
  outcomes: DraftOutcome[];
}

/** Shown, commented out, for a key that has no value yet. */
const EXAMPLES: Record<string, string> = {
  folder: "../docs",
  site: "https://example.com/docs",
  docsHosts: "[https://example.com/docs]",
  openapi: "../openapi.yaml",
  llms: "../llms.txt",
  mcp: "https://example.com/docs/mcp",
  sdks: '["npm:acme@4"]',
  starter: "../example-app",
  assets: "[../public]",
  upstream: "http://127.0.0.1:4010",
  command: "npm run test-server",
  apiHosts: "[https://api.example.com]",
  outcomes: "[]",
};

/** The commented scenario.yaml. Every value goes through the YAML library, so no name can break the file. */
export function scenarioText(draft: ScenarioDraft): string {
  const values: Record<string, unknown> = {
    ...draft,
    prompt: promptFor(draft),
    outcomes: draft.outcomes.filter(({ pages }) => pages.length > 0),
  };
  const filled = template.replace(
    /^( *)(\w+): @(\w+)$/gm,
    (_line, indent: string, key: string, slot: string) => {
      const value = values[slot];
      const absent = value === undefined || (Array.isArray(value) && value.length === 0);
      return absent
        ? `${indent}# ${key}: ${EXAMPLES[slot]}`
        : readableYaml({ [key]: value }).replace(/^(?=.)/gm, indent);
    },
  );
  const uncarried = draft.outcomes.filter(({ pages }) => pages.length === 0);
  if (uncarried.length === 0) return filled;
  const heading = "# No page that can be reached mentions these. Name their pages, and take out the # marks.";
  return `${filled}${heading}\n${readableYaml(uncarried).replace(/^/gm, "  # ")}\n`;
}

export const APP_NAMES = { web: "web app", backend: "back end", program: "command-line program" };

function promptFor({ title, outcomes, starter, app }: ScenarioDraft): string {
  const api = `the ${title.replace(/\s+API$/i, "")} API`;
  const wishes = outcomes.map(({ title: wish, evidence: [step] = [] }) => {
    const action = step?.run ?? step?.request;
    return action ? `- ${wish}, on \`${action}\`` : `- ${wish}`;
  });
  const opening = starter
    ? `Extend the ${APP_NAMES[app.kind]} in this folder with ${api}`
    : `Build me a small ${APP_NAMES[app.kind]} on ${api}`;
  return [
    `${opening}${wishes.length > 0 ? ", so that I can do these things:" : ", covering its main use from start to finish."}`,
    ...wishes,
    ...(wishes.length > 0 && app.kind !== "web" ? ["Where I give no values, use sample ones."] : []),
    "",
    "The API and its documentation are at {url}. Use that documentation and nothing else.",
    "The app must really work against that API, and all I should have to do is start it.",
    "",
  ].join("\n");
}

export function readableYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Map(_key, node) {
      node.flow = node.has("text") && node.has("page");
    },
  });
  return document.toString({ lineWidth: 0 }).trimEnd();
}
