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
