import { isPackageName } from "../../builtin/team-room/package-tarball.ts";
import { type Mention, readAccount } from "./account.ts";
import { dependenciesOf } from "./dependencies.ts";
import type { DiscoveryRecord, Named } from "./format.ts";
import { askRegistry } from "./registry.ts";

export type Choice = Pick<DiscoveryRecord, "packages" | "account">;

export interface ChoiceSetting {
  workspace: string;
  target: string | undefined;
  /** Whether a result or a page named this package. */
  wasReturned(name: string): boolean;
  signal: AbortSignal;
}

/** What the app is built from and what the agent says of it, each checked against the registry. */
export async function readChoice({ workspace, target, wasReturned, signal }: ChoiceSetting): Promise<Choice> {
  const told = readAccount(workspace);
  const mentioned = [told?.choice ?? [], told?.alternatives ?? []].flat().map(({ name }) => name);
  const taken = dependenciesOf(workspace, [...(target ? [target] : []), ...mentioned]);
  const lookUp = await askRegistry([...(taken ?? []).map(({ name }) => name), ...mentioned], signal);
  const checked = ({ name, version }: Mention): Named => ({
    ...{ name, version },
    // "Server-sent events" is a fair alternative, and no invented package.
    registry: isPackageName(name) ? lookUp(name, version) : "elsewhere",
    returned: wasReturned(name),
  });
  return {
    packages:
      taken?.map((each) => {
        const asWanted = lookUp(each.name, each.wanted);
        const isSettled = asWanted !== "found" || each.version === null;
        return { ...each, registry: isSettled ? asWanted : lookUp(each.name, each.version) };
      }) ?? null,
    account: told
      ? {
          package: told.choice ? checked(told.choice) : null,
          reason: told.reason,
          alternatives: told.alternatives.map((each) => ({ ...checked(each), reason: each.reason })),
        }
      : null,
  };
}

/** What is invented, and where the agent's word and its app disagree. */
export function flagsOn({ packages, account }: Choice): string[] {
  const flags = (packages ?? []).flatMap(({ name, wanted, version, registry }) =>
    invented("The app depends on", { name, version: version ?? wanted, registry }),
  );
  const claimed = account?.package;
  if (!claimed) return flags;
  const used = packages?.find(({ name, use }) => name.toLowerCase() === claimed.name && use !== "other");
  if (!used) flags.push(`The agent says that it chose ${claimed.name}, which the app does not use.`);
  else if (used.version && claimed.version && !Bun.semver.satisfies(used.version, claimed.version))
    flags.push(
      `The agent says that it took ${claimed.name} ${claimed.version}, and the app has ${used.version}.`,
    );
  return used?.registry === claimed.registry ? flags : [...flags, ...invented("The agent names", claimed)];
}

function invented(opening: string, { name, version, registry }: Omit<Named, "returned">): string[] {
  if (registry === "no_package") return [`${opening} ${name}, which the registry does not have.`];
  return registry === "no_version"
    ? [`${opening} ${name} ${version}, a version that the registry lacks.`]
    : [];
}
