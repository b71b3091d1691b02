import { keysOfApp } from "../../../record/changed-files.ts";
import { secretsNotedIn } from "../../../record/trial-secrets.ts";
import { orElse } from "../../../system/or-else.ts";
import { type Secret, secretsShownIn } from "../../../system/secrets/find.ts";
import { maskerFor, maskText } from "../../../system/secrets/masker.ts";
import { registriesShownIn, registryMasker } from "../../../system/secrets/registries.ts";
import { publishableText } from "../publishable.ts";

const MOST_LEARNT = 200;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes begin with one
const COLOUR = /\x1b\[[\d;?]*[A-Za-z]/g;

/**
 * Makes an attempt's texts fit to publish. A transcript that was copied into a trial by hand has never been masked, so
 * what one text shows to be a secret or a registry, or the trial has a fingerprint of, is masked in all the others too.
 */
export function cleanerFor(texts: readonly string[], trial: string | undefined): (text: string) => string {
  const all = texts.join("\n").replace(COLOUR, "");
  const distinct = (secrets: Secret[]): Secret[] =>
    [...new Map(secrets.map((secret) => [secret.value, secret])).values()].slice(0, MOST_LEARNT);
  const secrets = [
    ...(trial === undefined ? [] : secretsNotedIn(trial, Buffer.from(all))),
    ...distinct(secretsShownIn(all)),
    // A damaged seal is named where the files are read.
    ...distinct(trial === undefined ? [] : orElse(() => keysOfApp(trial), [])),
  ];
  const find = secrets.length > 0 ? maskerFor(secrets).find : undefined;
  const withoutRegistries = registryMasker([...new Set(registriesShownIn(all))].slice(0, MOST_LEARNT));
  return (text) => {
    // A colour in the middle of a key would hide it from the masks, and not from a reader.
    const plain = text.replace(COLOUR, "").replaceAll("\r\n", "\n");
    return publishableText(withoutRegistries(find ? maskText(find, plain) : plain));
  };
}
