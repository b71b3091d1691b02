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

/** What an attempt's files show to be private, and pdesk did not know when it stored them. */
export interface Learnt {
  secrets: Secret[];
  registries: string[];
}

/**
 * A transcript that was copied into a trial by hand has never been masked, and an agent can get a key that pdesk never
 * saw. So what one text shows to be a secret or a registry, or the trial has a fingerprint of, is masked in all.
 */
export function learnFrom(texts: readonly string[], trial: string | undefined): Learnt {
  const all = texts.join("\n").replace(COLOUR, "");
  const distinct = (secrets: Secret[]): Secret[] =>
    [...new Map(secrets.map((secret) => [secret.value, secret])).values()].slice(0, MOST_LEARNT);
  const secrets = [
    ...(trial === undefined ? [] : secretsNotedIn(trial, Buffer.from(all))),
    ...distinct(secretsShownIn(all)),
    // A damaged seal is named where the files are read.
    ...distinct(trial === undefined ? [] : orElse(() => keysOfApp(trial), [])),
  ];
  return { secrets, registries: [...new Set(registriesShownIn(all))].slice(0, MOST_LEARNT) };
}

/** Makes an attempt's texts fit to publish. */
export function cleanerFor(learnt: Learnt): (text: string) => string {
  const mask = maskerOf(learnt);
  // A colour in the middle of a key would hide it from the masks, and not from a reader.
  return (text) => publishableText(mask(text.replace(COLOUR, "").replaceAll("\r\n", "\n")));
}

/** For the rest of a page, whose findings quote the same attempts. */
export function withoutLearnt(html: string, learnt: readonly Learnt[]): string {
  const secrets = learnt
    .flatMap((each) => each.secrets)
    .filter(({ value }) => html.includes(Bun.escapeHTML(value)));
  return maskerOf({ secrets, registries: learnt.flatMap(({ registries }) => registries) })(html);
}

function maskerOf({ secrets, registries }: Learnt): (text: string) => string {
  const find = secrets.length > 0 ? maskerFor(secrets).find : undefined;
  const withoutRegistries = registryMasker(registries);
  return (text) => withoutRegistries(find ? maskText(find, text) : text);
}
