import type { SdkDoubt, SdkEvidence, SdkNameKind, SdkUnchecked } from "../../record/formats/sdk-evidence.ts";

const LACKS: Record<SdkNameKind, string> = {
  module: "has no module",
  export: "does not export",
  member: "has no method or property",
  key: "has no key",
  argument: "takes no argument",
};

const DOUBTS: Record<SdkDoubt, string> = {
  guessed_type: "The sample does not say what the object is, so its type is a guess.",
  shown_as_old: "The page may be showing old or wrong code on purpose.",
  types_incomplete: "The SDK may add the name as it runs.",
  known_to_api: "The docs' JSON has that name, so the SDK's types may be behind the API.",
  broken_syntax: "The sample has a syntax error before it, so it may have been misread.",
};

/** Each follows a count of samples. */
export const SDK_UNCHECKED: Record<SdkUnchecked, string> = {
  no_sdk: "with no SDK for their language: give --sdk, or docs.sdks in a scenario",
  unknown_object: "using objects that could not be traced to the SDK",
  no_types: "using only parts of the SDK that have no types",
  checker_failed: "that the checker broke down on",
  too_large: "too long or too deeply nested",
};

export function sdkEvidenceText({ sdk, kind, name, owner, doubt }: SdkEvidence): string {
  return `In ${sdk}, ${owner} ${LACKS[kind]} ${name}.${doubt ? ` ${DOUBTS[doubt]}` : ""}`;
}
