import { EXIT, type ExitCode } from "../formats/error.ts";
import type { Tunnel } from "../tunnel/tunnel.ts";
import type { Interrupt } from "./interrupt.ts";

/** Waits for Ctrl-C. Throws if the tunnel dies first, since the URL that was handed out is then dead. */
export async function untilStopped(interrupt: Interrupt, tunnel?: Tunnel): Promise<ExitCode> {
  const death = await (tunnel ? Promise.race([interrupt.happened, tunnel.died]) : interrupt.happened);
  if (death) throw death;
  return EXIT.done;
}
