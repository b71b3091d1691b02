/**
 * - `confirms`: the OpenAPI file objects to the same thing.
 * - `plain`: the answer itself says that the request is badly formed.
 * - `other_version`: the server does not know something that both the page and the file have.
 * - `may_be_state`: the answer does not say whether the request or what the server holds is at fault.
 */
export type RefusalMeaning = "confirms" | "plain" | "other_version" | "may_be_state";

/**
 * What the test server answered to a request as the page shows it. `message` is the start of its answer, masked.
 * `ignorable` is a success with a name that the OpenAPI file does not know, which the server may have passed over.
 */
export type SampleEvidence = { by: "sample"; status: number } & (
  | { code: "accepted" | "ignorable" }
  | { code: "refused"; message: string; meaning: RefusalMeaning }
);

/** Why a request was not sent, or why its answer says nothing about the page. */
export type SampleUnchecked =
  | "no_server"
  | "not_asked"
  | "turned_off"
  | "not_started"
  | "history"
  | "not_whole"
  | "elsewhere"
  | "no_answer"
  | "key"
  | "state"
  | "shows_error";
