import { EXIT, type ExitCode, type PdeskError } from "../formats/error.ts";
import type { Interrupt } from "./interrupt.ts";

/** Waits for Ctrl-C. Throws if the service dies first, since the URL that was handed out is then dead. */
export async function untilStopped(
  interrupt: Interrupt,
  service?: { died: Promise<PdeskError> },
): Promise<ExitCode> {
  const death = await (service ? Promise.race([interrupt.happened, service.died]) : interrupt.happened);
  if (death) throw death;
  return EXIT.done;
}
