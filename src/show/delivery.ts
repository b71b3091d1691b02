import type { ReceivedDelivery } from "../serve/webhooks/receiver.ts";
import { printable } from "../system/text/printable.ts";

/** One delivery on one line, whatever its id, type or path hold. */
export function deliveryLine({ ts, status, httpStatus, path, type, id, reason }: ReceivedDelivery): string {
  const time = new Date(ts).toTimeString().slice(0, "00:00:00".length);
  const parts = [time, status.padEnd("duplicate".length), httpStatus, path, type, id, reason];
  return printable(parts.filter((part) => part !== null).join("  "));
}
