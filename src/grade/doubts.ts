import type { Step } from "../record/formats/check.ts";
import type { Confinement } from "../system/process/confinement.ts";
import { portsInUse } from "../system/process/sockets.ts";
import { restoring } from "../system/secrets/file-masks.ts";
import { editFolder } from "../system/secrets/files.ts";
import { secretsInAccount } from "../system/secrets/find.ts";
import { nameList } from "../system/text/name-list.ts";

// Ways in which checking an app again, apart from where it was built, may make it fail. Each gives a sentence for `excused`.

/** As in `127.0.0.1:5432`, or `"localhost" (::1), port 5432`. */
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{1,6}(?:port\W)?(\d+)/g;

/**
 * Gives a copy of a stored app this check's account, wherever a mask names one of its variables. No other value is
 * ever filled in, as anyone can write a mask. Says why a failure would then prove nothing, if it would not.
 */
export async function fillMasks(
  app: string,
  account: Record<string, string>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const secrets = secretsInAccount(account);
  const [filled, left] = [new Set<string>(), new Set<string>()];
  const edit = restoring(secrets, false, (name, isFilled) => (isFilled ? filled : left).add(name));
  await editFolder(app, edit, { signal });
  if (left.size > 0)
    return `The app holds masks in place of ${nameList([...left])}, which this check cannot fill in.`;
  const neverMasked = Object.keys(account).filter((name) => !secrets.some((secret) => secret.name === name));
  return filled.size > 0 && neverMasked.length > 0
    ? `The app was given a new account, and may still hold the old one's ${nameList(neverMasked)}.`
    : undefined;
}

/** An app that was built on an open network may need a host that is closed to it now. */
export function closedHostDoubt(
  refusedHosts: readonly string[],
  steps: readonly Step[],
  confinement: Confinement,
): string | undefined {
  const closed = [...refusedHosts, ...missedServers(steps, confinement)];
  if (closed.length === 0) return undefined;
  return `The app may have needed ${closed.slice(0, 3).join(" or ")}, which only --allow opens.`;
}

/** A closed port of this machine looks like any empty one, so only a failed step's last words show that it was wanted. */
function missedServers(steps: readonly Step[], { kind }: Confinement): string[] {
  if (kind === "none") return [];
  const said = steps.flatMap(({ status, output }) => (status === "fail" ? output : [])).join("\n");
  const named = Array.from(said.matchAll(LOCAL_PORT), ([, port]) => Number(port));
  const ports = /refused/i.test(said) ? portsInUse().filter((port) => named.includes(port)) : [];
  return [...new Set(ports)].map((port) => `localhost:${port}`);
}
