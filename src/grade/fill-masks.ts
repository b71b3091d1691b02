import { restoring } from "../system/secrets/file-masks.ts";
import { editFolder } from "../system/secrets/files.ts";
import { secretsInAccount } from "../system/secrets/find.ts";
import { nameList } from "../system/text/name-list.ts";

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
