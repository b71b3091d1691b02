import type { ProbeName } from "./build.ts";
import type { ProbeResult } from "./judge.ts";
import type { Reaction } from "./send.ts";

const MESSAGES = {
  redirect: "Redirect: senders do not follow one. Use the final URL, and keep the route outside any login.",
  wrong_url: "Wrong URL: nothing there takes a POST. Check the path.",
  wrong_secret:
    "Wrong secret or scheme: a genuine delivery was refused. Check --secret, --scheme and --key-encoding, " +
    "and for Twilio --public-url. " +
    "If they are right, the receiver may re-serialise the body, or need a real event (--payload FILE).",
  crash_on_genuine:
    "Crash on a genuine delivery. Read the receiver's log: it may need a real event (--payload FILE), " +
    "or throw on a signature from another secret.",
  reserialised_body:
    "Re-serialised body: the signature is checked against parsed or re-encoded JSON. Verify the raw bytes.",
  repeat_refused:
    "Repeat refused: the sender will keep retrying. Answer 2xx to an id already handled, and drop it.",
  single_signature:
    "One signature only: while a secret is replaced the header holds several. Accept it if any one matches.",
  no_verification:
    "No verification: a forged delivery got a 2xx. Check the signature first, and answer 4xx if it is wrong.",
  optional_signature: "Optional signature: the check is skipped when the header is missing. Refuse that too.",
  body_not_verified:
    "Body not verified: an altered delivery got a 2xx. Compute the HMAC over the whole raw body.",
  partial_comparison: "Partial comparison: the start of a signature was enough. Compare all of it.",
  no_window: "No window, or too wide a one: refuse a timestamp more than five minutes off, to stop replays.",
  one_sided_window: "One-sided window: refuse a timestamp more than five minutes off in either direction.",
  crash_on_length:
    "Crash on signature length: timingSafeEqual throws when lengths differ. Compare the lengths first.",
  crash_on_bad:
    "Crash on a bad delivery: catch the verifier's error, allow for a missing header, and answer 4xx.",
} as const;

type MistakeCode = keyof typeof MESSAGES;

export interface Mistake {
  code: MistakeCode;
  message: string;
}

/** The fewest causes that explain the failures. A symptom of a cause already named is not named again. */
export function likelyMistakes(results: readonly ProbeResult[]): Mistake[] {
  const failures = results.filter(({ status }) => status === "fail");
  const failed = (name: ProbeName, reaction?: Reaction): boolean =>
    failures.some(
      (result) => result.name === name && (reaction === undefined || result.reaction === reaction),
    );
  const accepted = (name: ProbeName): boolean => failed(name, "accepted");
  const notTaken = (name: ProbeName): boolean => failed(name, "refused") || failed(name, "crashed");

  const control = results.find(({ name }) => name === "genuine");
  const working = control?.status === "pass";
  const noRoute = control?.httpStatus === 404 || control?.httpStatus === 405;
  const unverified = accepted("wrong_key");
  const crashes = failures.filter(
    ({ expected, reaction }) => expected === "refuse" && reaction === "crashed",
  );
  const onLength = failed("truncated", "crashed") && !failed("wrong_key", "crashed");
  // A missing signature has the wrong length too.
  const otherCrash = crashes.some(({ name }) => !(onLength && (name === "truncated" || name === "unsigned")));
  const futureRefused = results.some(({ name, status }) => name === "future" && status === "pass");

  const found: Record<MistakeCode, boolean> = {
    redirect: failures.some(({ reaction }) => reaction === "redirected"),
    wrong_url: noRoute,
    wrong_secret: failed("genuine", "refused") && !noRoute,
    crash_on_genuine: failed("genuine", "crashed"),
    reserialised_body: working && notTaken("odd_spacing"),
    repeat_refused: working && notTaken("repeat"),
    single_signature: working && notTaken("two_signatures"),
    no_verification: unverified,
    optional_signature: !unverified && accepted("unsigned"),
    body_not_verified: !unverified && accepted("altered"),
    partial_comparison: !unverified && accepted("truncated"),
    no_window: !unverified && accepted("stale") && !futureRefused,
    one_sided_window: !unverified && (accepted("stale") ? futureRefused : accepted("future")),
    crash_on_length: onLength,
    crash_on_bad: otherCrash && !failed("genuine", "crashed"),
  };
  return (Object.keys(MESSAGES) as MistakeCode[])
    .filter((code) => found[code])
    .map((code) => ({ code, message: MESSAGES[code] }));
}
