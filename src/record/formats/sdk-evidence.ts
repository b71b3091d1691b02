export type SdkNameKind = "module" | "export" | "member" | "key" | "argument";

/** Why a name that the SDK lacks is only a lead. */
export type SdkDoubt =
  /** The sample does not say what the object is, and the docs do not settle it. */
  | "guessed_type"
  /** The page or the sample seems to show an older version, or a mistake, on purpose. */
  | "shown_as_old"
  /** The SDK's code may have names that its types do not. */
  | "types_incomplete"
  /** The docs' own JSON has the name, so the SDK may pass it through with types that lag behind the API. */
  | "known_to_api"
  /** The sample has a syntax error before the name, which may belong to something else. */
  | "broken_syntax";

/** A sample uses a name that the SDK does not have. */
export interface SdkEvidence {
  by: "sdk";
  /** With the version that was checked, as in `npm:acme@4.1.0`. */
  sdk: string;
  kind: SdkNameKind;
  name: string;
  /** The module, type or function that lacks it. */
  owner: string;
  doubt?: SdkDoubt;
}

/** Why a sample was not held against an SDK. */
export type SdkUnchecked =
  /** No SDK was named for its language. */
  | "no_sdk"
  /** It uses objects that it does not make, and nothing shows that they are the SDK's. */
  | "unknown_object"
  /** It uses the SDK, but the checker could not work out any type. */
  | "no_types"
  | "too_large"
  | "checker_failed";
