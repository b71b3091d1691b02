import { EXIT, type ExitCode, type PdeskError } from "../system/error.ts";
import type { Interrupt } from "./interrupt.ts";

/** Waits for Ctrl-C. Throws if a service dies first, since the URL that was handed out is then of no use. */
export async function untilStopped(
  interrupt: Interrupt,
  ...services: ({ died: Promise<PdeskError> } | undefined)[]
): Promise<ExitCode> {
  const death = await Promise.race([
    interrupt.happened,
    ...services.flatMap((service) => service?.died ?? []),
  ]);
  if (death) throw death;
  return EXIT.done;
}
