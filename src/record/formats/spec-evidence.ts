/** The part of a request, or of its answer, in which a name stands. */
export type RequestPart = "path" | "query" | "header" | "body" | "response";

/** `operation` is a verb and path. `name` is a parameter, or a field's place such as `parts[].quantity`. */
interface About {
  operation: string;
  part: RequestPart;
  name: string;
}

/** How a page and the OpenAPI file differ. */
export type Disagreement =
  | { code: "no_path"; request: string; nearest: string | null }
  | { code: "no_verb"; verb: string; path: string; verbs: string[] }
  /** A name in the text, of a method or an event, or of a field, a parameter or a value. */
  | { code: "no_method"; name: string }
  | { code: "no_field"; name: string; operation: string | null }
  | ({ code: "unknown" } & About)
  | ({ code: "missing" } & About)
  | ({ code: "not_allowed"; value: string; allowed: string[] } & About)
  | ({ code: "wrong_type"; type: string; types: string[] } & About);

/** Why a disagreement is only a lead. */
export type Doubt =
  | "other_server"
  | "other_version"
  | "on_purpose"
  | "file_agrees"
  | "letter_case"
  | "fragment"
  | "open_ended"
  | "guessed_operation"
  | "guessed_name";

/**
 * What the page may have meant, where that is too much of a guess to be written in.
 * - `named`: the operation that the passage's words name.
 * - `only_required`, `only_unused`: the one name that the sample leaves out, beside its one unknown name.
 */
export interface Hint {
  code: "named" | "only_required" | "only_unused";
  name: string;
}

export type SpecEvidence = { by: "spec"; isMock: boolean; doubt?: Doubt; hint?: Hint } & Disagreement;

/** Why a sample was not held against the OpenAPI file. */
export type SpecUnchecked =
  | "other_host"
  | "outside_spec"
  | "unknown_url"
  | "unknown_body"
  | "no_schema"
  | "no_request"
  | "history"
  | "over_limit";
