import type { ScenarioConfig, TaskConfig } from "../../record/formats/scenario.ts";
import type { KeyPath } from "../../system/json.ts";

/** A key whose value is a path. The Harbor export carries what these name, and no starter may hold it. */
export interface NamedPath {
  key: KeyPath;
  path: string;
  kind: "file" | "folder";
  /** Writes another path in its place. */
  set(path: string): void;
}

const DOCS = { folder: "folder", openapi: "file", llms: "file" } as const;

/** A skill is a folder, unless it is one Markdown file. */
export function kindOfSkillPath(path: string): NamedPath["kind"] {
  return /\.md$/i.test(path) ? "file" : "folder";
}

function skillPaths(owner: { skills?: string | string[] } | undefined, key: KeyPath): NamedPath[] {
  return pathsIn(owner, key, { skills: "folder" }).map((each) => ({
    ...each,
    kind: kindOfSkillPath(each.path),
  }));
}

/** Those of a scenario that its tasks share. A site is left out, as it is read only into its snapshot. */
export function sharedPaths(config: ScenarioConfig): NamedPath[] {
  return [
    ...pathsIn(config, [], { starter: "folder" }),
    ...pathsIn(config.docs, ["docs"], { ...DOCS, assets: "folder" }),
    ...skillPaths(config.docs, ["docs"]),
    ...pathsIn(config.api, ["api"], { files: "folder" }),
    ...(config.arms ?? []).flatMap((arm, index) =>
      typeof arm === "string"
        ? []
        : [
            ...pathsIn(arm, ["arms", index], { edits: "folder", instructions: "file" }),
            ...skillPaths(arm, ["arms", index]),
            ...skillPaths(arm.docs, ["arms", index, "docs"]),
            ...pathsIn(arm.docs, ["arms", index, "docs"], DOCS),
          ],
    ),
  ];
}

/** Whether the path at a key of scenario.yaml is something that agents read, and no part of a task or of the API. */
export function namesDocs([first]: KeyPath): boolean {
  return first === "docs" || first === "arms";
}

/** Those of one task, by their keys within it. */
export function taskPaths(config: TaskConfig): NamedPath[] {
  return [
    ...pathsIn(config, [], { starter: "folder", reference: "folder", wrong: "folder" }),
    ...config.outcomes.flatMap(({ evidence = [] }, index) =>
      evidence.flatMap((step, at) =>
        pathsIn(step, ["outcomes", index, "evidence", at], { script: "file", hidden: "folder" }),
      ),
    ),
  ];
}

function pathsIn<Name extends string>(
  owner: Partial<Record<NoInfer<Name>, string | string[]>> | undefined,
  key: KeyPath,
  kinds: Record<Name, NamedPath["kind"]>,
): NamedPath[] {
  return (Object.keys(kinds) as Name[]).flatMap((name): NamedPath[] => {
    const [value, kind] = [owner?.[name], kinds[name]];
    if (!owner || value === undefined) return [];
    return typeof value === "string"
      ? [{ key: [...key, name], path: value, kind, set: (path) => Object.assign(owner, { [name]: path }) }]
      : value.map((path, at) => ({
          key: [...key, name, at],
          path,
          kind,
          set: (other) => value.splice(at, 1, other),
        }));
  });
}
