import { EVERY_ADDRESS, type Handler, type Listener, listen, onFreePort } from "../../system/http/listen.ts";
import { listenForApi } from "../../system/http/listen-for-api.ts";

export interface SandboxPort {
  host: string;
  /** With 0, a free one is taken. */
  port: number;
  /** Whether it stands before the user's own API. */
  forApi: boolean;
  /** With this it answers https too, and the authority of its certificate is added here for its clients to trust. */
  trusted?: string[];
}

/** Takes the one port of a sandbox. Certificates are slow to load, so only https waits for them. */
export async function takeSandboxPort(
  { host, port, forApi, trusted }: SandboxPort,
  handler: Handler,
): Promise<Listener> {
  const listening = forApi ? listenForApi : listen;
  const take = (bind: Parameters<typeof onFreePort>[0]): Listener | Promise<Listener> =>
    port === 0 ? onFreePort(bind) : bind(port);
  if (!trusted) return take((at) => listening(host, at, handler));
  const { trustedIdentity } = await import("../../system/http/certificate-authority.ts");
  const { listenWithHttps } = await import("../../system/http/listen-with-https.ts");
  const identity = await trustedIdentity(trusted, [EVERY_ADDRESS.get(host) ?? host]);
  return take((at) => listenWithHttps(listening, { host, port: at, identity }, handler));
}
