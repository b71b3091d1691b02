/** Where an agent's requests will go, and with what login. It holds no secret. */
export interface ProviderSummary {
  provider: string;
  /** All that a trial may reach for its model. */
  hosts: string[];
  /** Its kind and its source. Null where none was found. */
  login: string | null;
}

export function providerText({ provider, hosts, login }: ProviderSummary): string {
  return `${provider} (${hosts.join(", ")}), with ${login ?? "no login"}`;
}

/** The provider of a command that is no known agent, and may call no model at all. */
export const OWN_CHOICE = "the program's own choice";

/** What is said before the first request. */
export function providerNotice(summary: ProviderSummary): string {
  const { provider, hosts, login } = summary;
  if (provider !== OWN_CHOICE) return `Provider: ${providerText(summary)}.`;
  return `In case your command calls a model, these hosts are open to it: ${hosts.join(", ")}.${login ? ` It is given ${login}.` : ""}`;
}
