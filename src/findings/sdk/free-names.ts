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

/** What the docs as a whole, and the SDK, say of names. */
interface Usage {
  checker: Checker;
  pages: ReadonlyMap<DocsText, readonly Fragment[]>;
  habits: ReadonlyMap<string, Habit>;
  /** For each free name, the members that each page uses of it. */
  uses: ReadonlyMap<string, ReadonlyMap<DocsText, ReadonlySet<string>>>;
  instances: Awaited<ReturnType<Checker["instances"]>>;
  membersOf(value: Value): ReadonlySet<string>;
}

/** Says what a free name is, given what its page has made of it so far, if anything. */
type Decide = (name: string, onPage?: Meaning) => Made;

/**
 * Works out which free names are the SDK's. The first of these that says anything decides: how the page made the name
 * earlier, how the rest of the docs make it, what the SDK exports, and which of its classes has the members used.
 */
export async function meaningsOfFreeNames(
  fragments: readonly Fragment[],
  checker: Checker,
): Promise<Map<Fragment, Map<string, Meaning>>> {
  const pages = Map.groupBy(fragments, ({ sample }) => sample.text);
  const readAll = (decide: (text: DocsText) => Decide): ReturnType<typeof readPage>[] =>
    [...pages].map(([text, page]) => readPage(page, checker, decide(text)));

  // Types are asked for all at once, so two rough readings find out which are needed. The second follows
  // `index = client.index()` on a page that leaves `client` to the others.
  const plain = habitsOf(readAll(() => (name, onPage) => onPage ?? byModule(name, checker)));
  const rough = readAll(() => (name, onPage) => {
    const commonest = plain.get(name)?.ours[0]?.value;
    return onPage ?? (commonest ? { values: [commonest], isCertain: false } : byModule(name, checker));
  });
  const [habits, uses] = [habitsOf(rough), usesByName(fragments)];
  const needed = [
    ...modulesOf(checker),
    ...uses.keys().flatMap((name) => habits.get(name)?.ours.map(({ value }) => value) ?? []),
    ...rough
      .flatMap(({ meanings }) => [...meanings.values()].flatMap((free) => [...free.values()]))
      .flatMap(({ values }) => values),
  ];
  const asked = new Map(needed.map((value) => [shapeOf(value), value]));
  const answers = await checker.membersOf([...asked.values()]);
  const members = new Map([...asked.keys()].map((shape, index) => [shape, answers[index]]));
  const usage: Usage = {
    ...{ checker, pages, habits, uses, instances: await checker.instances() },
    membersOf: (value) => members.get(shapeOf(value)) ?? new Set(),
  };

  const guesses = new Map<string, Made>();
  const guess = (name: string): Made =>
    byModule(name, checker) ?? (/^[A-Z]/.test(name) ? byExport(name, usage) : byMembers(name, usage));
  const final = readAll((text) => {
    const known = new Map<string, Made>();
    return (name, onPage) => {
      if (onPage) return byPage(name, onPage, text, usage);
      return habits.has(name)
        ? known.getOrInsertComputed(name, () => byHabit(name, text, usage))
        : guesses.getOrInsertComputed(name, guess);
    };
  });
  return new Map(final.flatMap(({ meanings }) => [...meanings]));
}

/**
 * A later block may mean the name in general, and not the very thing that an earlier one made: a builder, say, where
 * the first example went on to finish it. So the page's own word holds only as far as the page's uses fit it.
 */
function byPage(name: string, onPage: Meaning, text: DocsText, { habits, uses, membersOf }: Usage): Made {
  const used = uses.get(name)?.get(text) ?? new Set<string>();
  const fit = (value: Value): number => used.intersection(membersOf(value)).size;
  if (!onPage.values.some((value) => membersOf(value).size > 0)) return onPage;
  const own = Math.max(...onPage.values.map(fit));
  const [rival] = (habits.get(name)?.ours ?? []).map(({ value }) => value).sort((a, b) => fit(b) - fit(a));
  if (rival && fit(rival) > own) return { values: [...onPage.values, rival], isCertain: false };
  return used.size > 2 && own * 2 < used.size ? { ...onPage, isCertain: false } : onPage;
}

function byHabit(name: string, text: DocsText, usage: Usage): Made {
  const { ours = [], others = 0 } = usage.habits.get(name) ?? {};
  if (ours.length === 0) return undefined;
  const everywhere = usage.uses.get(name);
  const used = everywhere?.get(text) ?? new Set<string>();
  const fit = (value: Value, names = used): number => names.intersection(usage.membersOf(value)).size;
  const timesOf = (some: Habit["ours"]): number => some.reduce((sum, { times }) => sum + times, 0);
  const bestFit = Math.max(...ours.map(({ value }) => fit(value)));
  // What has no type, as when the docs call a class that is gone, says nothing of the name's other uses.
  const typed = ours.filter(({ value }) => usage.membersOf(value).size > 0);
  const best = (typed.length > 0 ? typed : ours)
    .filter(({ value }) => fit(value) === bestFit)
    .slice(0, MOST_VALUES);
  const values = best.map(({ value }) => value);
  const isImport = values.every(({ steps }) => steps.length === 0);
  if (isImport)
    return timesOf(ours) > others
      ? { values, isCertain: others === 0 && !importsOthers(text, usage) }
      : undefined;

  const dotted = [...(everywhere?.values() ?? [])].filter((names) => names.size > 0);
  const agreeing = dotted.filter((names) => values.some((value) => fit(value, names) === names.size)).length;
  // Each definition has a say, and each other page that uses the name.
  const opinions = timesOf(ours) + others + dotted.length - 1;
  const isConvention = agreeing + timesOf(best) >= Math.max(2, CONVENTION * opinions);
  if (bestFit > 0) return { values, isCertain: isConvention && bestFit * 2 >= used.size };
  // Nothing on this page fits, so it takes more to believe that the object is the SDK's.
  if (!isConvention || used.size > 1 || importsOthers(text, usage)) return undefined;
  return { values, isCertain: agreeing >= 2 };
}

/** Whether the page has a sample that is about another library alone. */
function importsOthers(text: DocsText, { pages, checker }: Usage): boolean {
  return (pages.get(text) ?? []).some(
    ({ outline: { modules } }) => modules.length > 0 && !modules.some((module) => checker.sdkOf(module)),
  );
}

function modulesOf({ mainModules }: Checker): Value[] {
  return mainModules.map((module) => ({ module, steps: [] }));
}

function byModule(name: string, checker: Checker): Made {
  const values = modulesOf(checker).filter(({ module }) => module === name);
  return values.length > 0 ? { values, isCertain: false } : undefined;
}

function byExport(name: string, { checker, membersOf }: Usage): Made {
  const isLike = (exported: string): boolean => exported.toLowerCase() === name.toLowerCase();
  const from = modulesOf(checker).find((module) => membersOf(module).values().some(isLike));
  if (!from) return undefined;
  // Nobody else would name a class after the SDK.
  const isCertain = letters(from.module).endsWith(letters(name));
  return isCertain || membersOf(from).has(name)
    ? { values: [{ ...from, exported: name }], isCertain }
    : undefined;
}

function byMembers(name: string, { uses, instances }: Usage): Made {
  const used = new Set([...(uses.get(name)?.values() ?? [])].flatMap((names) => [...names]));
  if (used.size === 0) return undefined;
  const scored = instances.map(({ className, value, members }) => {
    const fit = used.intersection(members).size;
    const isNamesake = fit > 0 && letters(className).endsWith(letters(name));
    const isEnough = isNamesake ? fit * 2 >= used.size : fit >= 3 && fit * 3 >= used.size * 2;
    return { value, score: isEnough ? fit + Number(isNamesake) / 2 : 0 };
  });
  const top = scored.reduce((most, { score }) => Math.max(most, score), 0);
  const values = scored.filter(({ score }) => score === top).map(({ value }) => value);
  return top > 0 ? { values: values.slice(0, MOST_VALUES), isCertain: false } : undefined;
}

/** Follows the definitions of one page from top to bottom. */
function readPage(
  page: readonly Fragment[],
  checker: Checker,
  decide: Decide,
): { meanings: Map<Fragment, Map<string, Meaning>>; made: [string, Made][] } {
  const earlier = new Map<string, Made[]>();
  const made: [string, Made][] = [];
  const meaningOf = (name: string): Made => {
    const all = earlier.get(name);
    if (!all) return decide(name);
    const ours = all.filter((each) => each !== undefined).reverse();
    if (!all.at(-1)) return undefined;
    // Tabs make the same name in several ways, and a later block may go with any of them.
    const values = new Map(ours.flatMap((each) => each.values).map((value) => [shapeOf(value), value]));
    const isCertain = ours.length === all.length && ours.every((each) => each.isCertain);
    return decide(name, { values: [...values.values()].slice(0, MOST_VALUES), isCertain });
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

function habitsOf(pages: readonly { made: [string, Made][] }[]): Map<string, Habit> {
  const byName = Map.groupBy(
    pages.flatMap(({ made }) => made),
    ([name]) => name,
  );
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
