import type { RequestPart } from "../../record/formats/spec-evidence.ts";
import { dereference, type Operation } from "../../serve/docs/openapi/spec.ts";
import { asObject, type JsonObject } from "../../system/json.ts";
import { once } from "../../system/once.ts";
import { bodySchemaOf, contentSchemas } from "./operation.ts";
import { type Shape, shapesOf } from "./shapes.ts";

/** A schema that a block of JSON could show: an operation's body or answer, or what stands at `at` within one. */
export interface Subject {
  operation: Operation;
  part: RequestPart;
  schema: unknown;
  at: string;
}

/** The names in an OpenAPI file. Each is worked out when it is first asked for. */
export interface KnownNames {
  /** Every word of the file, in its descriptions and examples too. */
  words(): ReadonlySet<string>;
  /** The objects that have a field of each name. */
  holders(): ReadonlyMap<string, readonly Subject[]>;
  subjectsOf(operation: Operation): readonly Subject[];
  /** Its parameters, and its fields and their allowed values at any depth. */
  namesOf(operation: Operation): ReadonlySet<string>;
}

/** A schema that refers to itself through `allOf` has new shapes at every level. */
const MOST_SHAPES = 100_000;

export function knownNames(spec: JsonObject, operations: readonly Operation[]): KnownNames {
  const subjects = new Map<Operation, Subject[]>();
  const names = new Map<Operation, Set<string>>();

  const subjectsOf = (operation: Operation): Subject[] =>
    subjects.getOrInsertComputed(operation, ({ definition }) => {
      const answers = Object.values(asObject(definition.responses)).flatMap((each) =>
        contentSchemas(spec, each),
      );
      return [
        ...[bodySchemaOf(spec, operation) ?? []]
          .flat()
          .map((schema): Subject => ({ operation, part: "body", schema, at: "" })),
        ...answers.map((schema): Subject => ({ operation, part: "response", schema, at: "" })),
      ];
    });

  /** Each shape below some subjects once, the shallowest first. */
  function* below(start: readonly Subject[]): Generator<[Subject, Shape]> {
    const [queue, seen] = [[...start], new Set<Shape>()];
    for (const subject of queue) {
      for (const shape of shapesOf(spec, subject.schema)) {
        if (seen.has(shape) || seen.size > MOST_SHAPES) continue;
        seen.add(shape);
        yield [subject, shape];
        const { at } = subject;
        for (const [name, schema] of shape.properties)
          queue.push({ ...subject, schema, at: at ? `${at}.${name}` : name });
        if (shape.items) queue.push({ ...subject, schema: shape.items, at: `${at}[]` });
        if (shape.others) queue.push({ ...subject, schema: shape.others, at: `${at}.*` });
      }
    }
  }

  return {
    subjectsOf,
    words: once(
      () =>
        new Set(
          JSON.stringify(spec)
            .replaceAll("\\n", " ")
            .match(/[\w-]+(?:\.[\w-]+)*/g),
        ),
    ),
    holders: once(() => {
      const holders = new Map<string, Subject[]>();
      for (const [subject, { properties }] of below(operations.flatMap(subjectsOf)))
        for (const name of properties.keys()) holders.getOrInsert(name, []).push(subject);
      return holders;
    }),
    namesOf: (operation) =>
      names.getOrInsertComputed(operation, ({ parameters, definition }) => {
        const answers = Object.values(asObject(definition.responses));
        const found = new Set([
          ...parameters.map(({ name }) => String(name)),
          ...answers.flatMap((each) => Object.keys(asObject(dereference(spec, each).headers))),
        ]);
        const more = parameters.map(({ schema }): Subject => ({ operation, part: "query", schema, at: "" }));
        for (const [, { properties, values = [] }] of below([...subjectsOf(operation), ...more]))
          for (const name of [...properties.keys(), ...values]) found.add(String(name));
        return found;
      }),
  };
}
