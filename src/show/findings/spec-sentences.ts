import type {
  Disagreement,
  Doubt,
  Hint,
  RequestPart,
  SpecEvidence,
  SpecUnchecked,
} from "../../record/formats/spec-evidence.ts";
import { inQuotes } from "../../system/text/in-quotes.ts";
import { nameList } from "../../system/text/name-list.ts";
import { shortened } from "../../system/text/short-text.ts";

const PARTS: Record<RequestPart, string> = {
  path: "path parameter",
  query: "query parameter",
  header: "header",
  body: "body field",
  response: "response field",
};

const TYPES: Record<string, string> = {
  string: "a string",
  number: "a number",
  integer: "an integer",
  boolean: "a boolean",
  array: "an array",
  object: "an object",
};

const DOUBTS: Record<Doubt, string> = {
  other_server: "The request may be meant for another server.",
  other_version: "The page may be about another version of the API.",
  on_purpose: "The page may show this as a mistake, or as the old way.",
  file_agrees: "The file's own example or description agrees with the page, so its schema may be at fault.",
  letter_case: "Some servers take a value in any letter case.",
  fragment: "The sample may show only part of the request.",
  open_ended: "The API may also take names that are not listed.",
  guessed_operation: "The page does not say for certain which operation this belongs to.",
  guessed_name: "The name may belong to something other than the API.",
};

/** Each follows a count of samples. */
export const SPEC_UNCHECKED: Record<SpecUnchecked, string> = {
  other_host: "to another host",
  outside_spec: "to a path outside those that the OpenAPI file describes",
  unknown_url: "with too little of the URL written out",
  unknown_body: "with a body that is not written out, or is neither JSON nor a form",
  no_schema: "with a body that the OpenAPI file does not describe",
  no_request: "in JSON, where the page does not show which request or answer it belongs to",
  history: "in a changelog or release notes",
  over_limit: "over the limits of size",
};

/** `isSettled` says that the API itself has taken the file's side. */
export function specEvidenceText(evidence: SpecEvidence, isSettled = false): string {
  const { isMock, doubt, hint } = evidence;
  return [
    `In the ${isMock ? "API" : "OpenAPI file"}, ${factText(evidence)}.`,
    hint && hintText(hint),
    !isMock && !isSettled && "The page and the file disagree, and either may be wrong.",
    doubt && !isSettled && DOUBTS[doubt],
  ]
    .filter(Boolean)
    .join(" ");
}

function hintText({ code, name }: Hint): string {
  if (code === "named") return `By its words, the passage is about ${name}.`;
  return `The page may mean ${inQuotes(name)}, the only ${code === "only_required" ? "required " : ""}one that the sample leaves out.`;
}

function factText(found: Disagreement): string {
  switch (found.code) {
    case "no_path":
      return `there is no ${shortened(found.request, 200)}${found.nearest ? `, and the nearest is ${found.nearest}` : ""}`;
    case "no_verb":
      return `${found.path} takes ${found.verbs.join(" or ")}, and not ${found.verb}`;
    case "no_method":
      return `no method or event is named ${inQuotes(found.name)}`;
    case "no_field":
      return `no field, parameter or value ${found.operation ? `of ${found.operation} ` : ""}is named ${inQuotes(found.name)}`;
    case "unknown":
      return `${found.operation} has no ${PARTS[found.part]} ${inQuotes(found.name)}`;
    case "missing":
      return `${found.operation} requires the ${PARTS[found.part]} ${inQuotes(found.name)}, which this sample lacks`;
    case "not_allowed":
      return `${subject(found)} allows ${nameList(found.allowed.map(inQuotes))}, and not ${inQuotes(found.value)}`;
    case "wrong_type": {
      const named = (type: string): string => TYPES[type] ?? type;
      return `${subject(found)} is ${found.types.map(named).join(" or ")}, and not ${named(found.type)}`;
    }
  }
}

function subject({ operation, part, name }: Extract<Disagreement, { part: RequestPart }>): string {
  return name === "" ? `the ${part} of ${operation}` : `the ${PARTS[part]} ${inQuotes(name)} of ${operation}`;
}
