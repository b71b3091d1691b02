import type { DocsText } from "../../record/formats/docs-text.ts";
import { type Checker, type Definition, type Outline, shapeOf, type Value } from "./checker.ts";
import type { Sample } from "./samples.ts";

/** A sample, or one of its parts. */
export interface Fragment {
  sample: Sample;
  outline: Outline;
}

/** What a free name stands for. */
export interface Meaning {
  /** Each thing that it may be. A name is missing only if it is missing from all. */
  values: readonly Value[];
  isCertain: boolean;
}

/** What a definition makes. Undefined for what is not the SDK's. */
type Made = Meaning | undefined;

/** The ways that the docs make one name. */
interface Habit {
  /** The commonest first. */
  ours: { value: Value; times: number }[];
  others: number;
}

const MOST_VALUES = 3;
const MOST_CANDIDATES = 8;
const MOST_STEPS = 12;
/** The share of pages that must agree before a name is taken to mean the same everywhere. */
const CONVENTION = 0.8;

/**
 * Works out which free names are the SDK's. The first of these that says anything decides: how the page made the name
 * earlier, how the rest of the docs make it, what the SDK exports, and which of its classes has the members used.
 */
export async function meaningsOfFreeNames(
  fragments: readonly Fragment[],
  checker: Checker,
): Promise<Map<Fragment, Map<string, Meaning>>> {
  const pages = Map.groupBy(fragments, ({ sample }) => sample.text);
  const uses = usesByName(fragments);
  const modules = checker.mainModules.map((module): Value => ({ module, steps: [] }));
  const moduleNamed = (name: string): Made => {
    const value = modules.find(({ module }) => module === name);
    return value && { values: [value], isCertain: false };
  };

  // The second pass follows `index = client.index()` on a page that leaves `client` to the others.
  const habitsWith = (elsewhere: (name: string) => Made): Map<string, Habit> =>
    habitsOf([...pages.values()].flatMap((page) => readPage(page, checker, elsewhere).made));
  const plainHabits = habitsWith(moduleNamed);
  const habits = habitsWith((name) => {
    const [commonest] = plainHabits.get(name)?.ours ?? [];
    return commonest ? { values: [commonest.value], isCertain: false } : moduleNamed(name);
  });

  const candidates = [...uses.keys()].flatMap(
    (name) => habits.get(name)?.ours.map(({ value }) => value) ?? [],
  );
  const asked = [...modules, ...candidates];
  const answers = await checker.membersOf(asked);
  const members = new Map(asked.map((value, index) => [value, answers[index] ?? new Set<string>()]));
  const instances = await checker.instances();

  const byHabit = (name: string, habit: Habit, text: DocsText): Made => {
    const everywhere = uses.get(name) ?? new Map<DocsText, Set<string>>();
    const used = everywhere.get(text) ?? new Set();
    const fit = (value: Value, names = used): number =>
      names.intersection(members.get(value) ?? new Set()).size;
    const bestFit = Math.max(...habit.ours.map(({ value }) => fit(value)));
    // What has no type, as when the docs call a class that is gone, says nothing of the name's other uses.
    const typed = habit.ours.filter(({ value }) => members.get(value)?.size);
    const best = (typed.length > 0 ? typed : habit.ours).filter(({ value }) => fit(value) === bestFit);
    const values = best.slice(0, MOST_VALUES).map(({ value }) => value);
    const times = habit.ours.reduce((sum, each) => sum + each.times, 0);
    if (values.every(({ steps }) => steps.length === 0))
      return times > habit.others ? { values, isCertain: habit.others === 0 } : undefined;

    const dotted = [...everywhere.values()].filter((names) => names.size > 0);
    const agreeing = dotted.filter((names) =>
      values.some((value) => fit(value, names) === names.size),
    ).length;
    const alike = best.reduce((sum, each) => sum + each.times, 0);
    const opinions = dotted.length - 1 + times + habit.others;
    const isConvention = agreeing + alike >= Math.max(2, CONVENTION * opinions) && best.length <= MOST_VALUES;
    if (bestFit > 0) return { values, isCertain: isConvention && bestFit * 2 >= used.size };
    // Nothing on this page fits, so it takes more to believe that the object is the SDK's.
    if (!isConvention || importsOthers(text)) return undefined;
    return { values, isCertain: used.size <= 1 && agreeing >= 2 };
  };

  const importsOthers = (text: DocsText): boolean =>
    (pages.get(text) ?? []).some(
      ({ outline }) => outline.modules.length > 0 && !outline.modules.some((module) => checker.sdkOf(module)),
    );

  const byExport = (name: string): Made => {
    const isLike = (exported: string): boolean => exported.toLowerCase() === name.toLowerCase();
    const from = modules.find((value) => members.get(value)?.values().some(isLike));
    if (!from || !/^[A-Z]/.test(name) || name in globalThis) return undefined;
    // Nobody else would name a class after the SDK.
    const isCertain = letters(from.module).endsWith(letters(name));
    return isCertain || members.get(from)?.has(name)
      ? { values: [{ ...from, exported: name }], isCertain }
      : undefined;
  };

  const byMembers = (name: string): Made => {
    const used = new Set([...(uses.get(name)?.values() ?? [])].flatMap((names) => [...names]));
    const scored = instances.map(({ className, value, members: has }) => {
      const fit = used.intersection(has).size;
      const isNamesake = letters(className).endsWith(letters(name));
      const isEnough = fit * 2 >= used.size && fit >= (isNamesake ? 1 : 3);
      return { value, score: isEnough ? fit + Number(isNamesake) / 2 : 0 };
    });
    const top = scored.reduce((most, { score }) => Math.max(most, score), 0);
    const values = scored.filter(({ score }) => score === top).map(({ value }) => value);
    return top > 0 ? { values: values.slice(0, MOST_VALUES), isCertain: false } : undefined;
  };

  const guessed = new Map<string, Made>();
  const elsewhere = (name: string, text: DocsText): Made => {
    const habit = habits.get(name);
    if (habit?.ours.length) return byHabit(name, habit, text);
    const guess = guessed.getOrInsertComputed(
      name,
      () => moduleNamed(name) ?? byExport(name) ?? byMembers(name),
    );
    return guess && habit?.others ? { ...guess, isCertain: false } : guess;
  };
  return new Map(
    [...pages].flatMap(([text, page]) => {
      const known = new Map<string, Made>();
      return [
        ...readPage(page, checker, (name) => known.getOrInsertComputed(name, () => elsewhere(name, text)))
          .meanings,
      ];
    }),
  );
}

/** Follows the definitions of one page from top to bottom. */
function readPage(
  page: readonly Fragment[],
  checker: Checker,
  elsewhere: (name: string) => Made,
): { meanings: Map<Fragment, Map<string, Meaning>>; made: [string, Made][] } {
  const earlier = new Map<string, Made[]>();
  const made: [string, Made][] = [];
  const meaningOf = (name: string): Made => {
    const all = earlier.get(name);
    if (!all) return elsewhere(name);
    const ours = all.filter((each) => each !== undefined).reverse();
    if (!all.at(-1)) return undefined;
    // Tabs make the same name in several ways, and a later block may go with any of them.
    const values = new Map(ours.flatMap((each) => each.values).map((value) => [shapeOf(value), value]));
    const isCertain = ours.length === all.length && ours.every((each) => each.isCertain);
    return { values: [...values.values()].slice(0, MOST_VALUES), isCertain };
  };

  const meanings = new Map<Fragment, Map<string, Meaning>>();
  for (const fragment of page) {
    const { outline, sample } = fragment;
    const free = new Map<string, Meaning>();
    for (const name of outline.free.keys()) {
      const meaning = meaningOf(name);
      if (meaning) free.set(name, meaning);
    }
    meanings.set(fragment, free);
    const here = new Map<string, Made>(free);
    for (const definition of outline.definitions)
      here.set(definition.name, madeBy(definition, here, checker));
    const isOld = sample.isShownAsOld(sample.line + outline.line);
    for (const name of new Set(outline.definitions.map((each) => each.name))) {
      earlier.set(name, [...(earlier.get(name) ?? []).slice(1 - MOST_CANDIDATES), here.get(name)]);
      if (!isOld) made.push([name, here.get(name)]);
    }
  }
  return { meanings, made };
}

function madeBy({ value, from }: Definition, known: ReadonlyMap<string, Made>, checker: Checker): Made {
  if (value) return checker.sdkOf(value.module) && { values: [value], isCertain: true };
  const source = from && known.get(from.name);
  if (!from || !source || source.values.some(({ steps }) => steps.length >= MOST_STEPS)) return undefined;
  return { ...source, values: source.values.map((each) => ({ ...each, steps: [...each.steps, from.step] })) };
}

function habitsOf(definitions: readonly [string, Made][]): Map<string, Habit> {
  const byName = Map.groupBy(definitions, ([name]) => name);
  return new Map(
    byName.entries().map(([name, all]) => {
      const values = all.flatMap(([, made]) => made?.values[0] ?? []);
      const ours = [...Map.groupBy(values, shapeOf).values()]
        .flatMap(([value, ...same]) => (value ? { value, times: same.length + 1 } : []))
        .sort((a, b) => b.times - a.times);
      return [name, { ours: ours.slice(0, MOST_CANDIDATES), others: all.length - values.length }];
    }),
  );
}

/** For each free name, the members that each page uses of it. */
function usesByName(fragments: readonly Fragment[]): Map<string, Map<DocsText, Set<string>>> {
  const uses = new Map<string, Map<DocsText, Set<string>>>();
  for (const { sample, outline } of fragments)
    for (const [name, members] of outline.free) {
      const used = uses.getOrInsert(name, new Map()).getOrInsert(sample.text, new Set());
      for (const member of members) used.add(member);
    }
  return uses;
}

function letters(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}
