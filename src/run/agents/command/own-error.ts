/**
 * How agents and their makers' libraries word an error of the model's API. A bare "429" or "connection refused"
 * is not among them: any command that the agent ran could have printed that. These are for a program that gives
 * nothing but words, and they void no work: they keep it from counting as a failure.
 */
const OF_A_GATEWAY = [
  /^\W*(Error: |Failed to authenticate\. )?API Error\b/,
  /\b(rate_limit|overloaded|authentication|billing)_error\b|\binsufficient_quota\b|\bRESOURCE_EXHAUSTED\b/,
  /\b(anthropic|openai|litellm)\.[\w.]*(RateLimit|Authentication|APIConnection|InternalServer|ServiceUnavailable)\w*Error\b/i,
  /credit balance is too low|exceeded your current quota|hit your (usage |session |weekly )?limit|usage limit reached|out of extra usage|disabled organization/i,
  /(Not logged in|Invalid API key) · |^ERROR: (unexpected status [45]\d\d|exceeded retry limit|stream disconnected|Quota exceeded|To use Codex)/,
];

export function isGatewayError(line: string): boolean {
  // A failing test may quote any of them.
  if (/^\W*(FAIL|not ok|AssertionError)|\b[Ee]xpected\b/.test(Bun.stripANSI(line))) return false;
  return OF_A_GATEWAY.some((wording) => wording.test(Bun.stripANSI(line)));
}
