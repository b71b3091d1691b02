import { type ClientUse, clientUseOf } from "../clients.ts";
import type { Judged } from "./judge.ts";
import { docsOf } from "./measures.ts";

/** Who read the docs in these attempts. Null where none has a log. */
export function clientsOf(attempts: readonly Judged[]): ClientUse[] | null {
  const logged = attempts.flatMap((attempt) => docsOf(attempt) ?? []);
  return logged.length > 0 ? clientUseOf(logged.map(({ clients }) => clients)) : null;
}
