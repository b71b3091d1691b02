import type { CallShape } from "../../../record/formats/events.ts";
import { isObject, type JsonObject, parseJson } from "../../../system/json.ts";
import { once } from "../../../system/once.ts";
import { decodePath } from "../../docs/paths.ts";
import { PROBE_HEADER, type Visit } from "../visit.ts";
import { errorMessage } from "./error-message.ts";
import { ANY_KEY, type FieldReader, fieldReader, type KeyNamer, keyNamer, vocabularyOf } from "./names.ts";
import type { SentBody } from "./sent-body.ts";

const MOST_NAMES = 40;
const MOST_FIELDS = 100;
const MOST_ANSWER_FIELDS = 200;
const MOST_FORM_KEYS = 1000;
const MOST_STEPS = 10;
/** Fields, operations and header names, past which all are forgotten. */
const MOST_REMEMBERED = 50_000;

/** Clients, browsers and tunnels add these unasked. The content type has a key of its own. */
const AUTOMATIC_HEADER = new RegExp(
  `^(host|user-agent|accept(-encoding|-language|-charset)?|connection|keep-alive|content-(length|type)|transfer-encoding|te|expect|origin|referer|priority|pragma|cache-control|upgrade-insecure-requests|sec-.*|via|forwarded|x-forwarded-.*|cf-.*|cdn-loop|${PROBE_HEADER})$`,
);
const MEDIA_TYPE = /^(application|text|multipart|image|audio|video)\/[\w.+-]{1,80}(?=\s*(;|$))/i;
const SCHEME = /^[A-Za-z]+(-[A-Za-z]+)*(?= +\S)/;
const FORM = /^[^=&\s]+=/;
const PART_NAME = /^content-disposition: *form-data;(?: *filename="[^"\r\n]*";)? *name="?([^"\r\n;]*)/gim;

export interface Call {
  visit: Visit;
  /** With no values. See `CallShape`. */
  path: string;
  body: SentBody;
}

/** The API's own answer. */
export interface Reply {
  status: number;
  /** Its JSON, or else its text. */
  body: unknown;
}

/** Undefined for pdesk's own requests. */
export type ShapeOf = (call: Call, reply?: Reply) => CallShape | undefined;

/** What is remembered of one operation. */
interface Readers {
  sent: FieldReader;
  answered: FieldReader;
  /** A mock answers an app that polls with the same object each time, which need not be read again. */
  readAlready: WeakSet<object>;
}

/** Describes the calls to one API by the names in them, and never by their values. */
export function callShapes(spec: JsonObject = {}): ShapeOf {
  const vocabulary = once(() => vocabularyOf(spec));
  const nameOf = keyNamer(vocabulary);
  const readers = new Map<string, Readers>();
  const headerNames = new Map<string, string | undefined>();
  const schemes = new Map<string, boolean>();
  let remembered = 0;

  const remembering =
    <Value>(make: (key: string) => Value) =>
    (key: string): Value => {
      remembered++;
      return make(key);
    };
  const newReaders = remembering(() => ({
    sent: fieldReader(nameOf),
    answered: fieldReader(nameOf),
    readAlready: new WeakSet(),
  }));
  const headerName = remembering((name) => (AUTOMATIC_HEADER.test(name) ? undefined : nameOf(name)));
  const isPlainWord = remembering((word) => nameOf(word) !== ANY_KEY);
  const read = (reader: FieldReader, document: unknown, most: number): ReturnType<FieldReader["read"]> => {
    const before = reader.size();
    const fields = reader.read(document, most);
    remembered += reader.size() - before;
    return fields;
  };

  return (call, reply) => {
    const { visit, path, body } = call;
    if (visit.probe) return undefined;
    if (remembered > MOST_REMEMBERED) {
      for (const memory of [readers, headerNames, schemes]) memory.clear();
      remembered = 0;
    }
    const headers = visit.request.headers.toJSON() as Record<string, string>;
    const { sent, answered, readAlready } = readers.getOrInsertComputed(`${visit.verb} ${path}`, newReaders);
    const type = MEDIA_TYPE.exec(headers["content-type"] ?? "")?.[0].toLowerCase();
    const scheme = SCHEME.exec(headers.authorization ?? "")?.[0];
    const shape: CallShape = {
      verb: visit.verb,
      path,
      query: visit.query === "" ? undefined : listed(parameterNames(visit.query, nameOf)),
      fields: orNothing(read(sent, documentOf(body, type), MOST_FIELDS).names),
      headers: listed(Object.keys(headers).map((name) => headerNames.getOrInsertComputed(name, headerName))),
      auth: scheme && schemes.getOrInsertComputed(scheme, isPlainWord) ? scheme : undefined,
      type: body.text !== "" || !body.isWhole ? type : undefined,
    };
    if (reply && reply.status < 300) {
      if (isObject(reply.body)) {
        if (readAlready.has(reply.body)) return shape;
        readAlready.add(reply.body);
      }
      const { names, hasNew } = read(answered, reply.body, MOST_ANSWER_FIELDS);
      if (hasNew) shape.answer = names;
    } else if (reply && reply.status >= 400 && body.isWhole) {
      // Where a part of the body was not read, nothing could tell its values from the API's own words.
      const { query = [], fields = [], headers: named = [], auth = "" } = shape;
      shape.message = errorMessage(reply.body, {
        texts: textsOf(call, headers),
        names: [...query, ...fields, ...named, auth],
        isKnown: (name) => vocabulary().names.has(name),
      });
    }
    return shape;
  };
}

function listed(names: readonly (string | undefined)[]): string[] | undefined {
  const kept: string[] = [];
  for (const name of names) {
    if (name !== undefined && kept.length < MOST_NAMES && !kept.includes(name)) kept.push(name);
  }
  return orNothing(kept);
}

function orNothing(names: string[]): string[] | undefined {
  return names.length > 0 ? names : undefined;
}

/** `items[0][price]` has the steps `items`, an empty one for the list, and `price`. */
function stepsOf(key: string): string[] {
  return key.split("[", MOST_STEPS).map((step, at) => (at > 0 ? step.replace(/^\d{0,4}\]$|\]$/, "") : step));
}

function parameterNames(query: string, nameOf: KeyNamer): string[] {
  return [...new URLSearchParams(query).keys()].slice(0, MOST_FORM_KEYS).map((key) =>
    stepsOf(key)
      .map((step, at, steps) => (at === 0 ? nameOf(step) : `[${step && nameOf(step, steps[at - 1])}]`))
      .join(""),
  );
}

/** JSON is known by its looks, because `curl -d` calls it a form. A form's keys become the objects that they spell. */
function documentOf({ text, json }: SentBody, type: string | undefined): unknown {
  if (json !== undefined || text === "") return json;
  if (/^\s*[{[]/.test(text)) return parseJson(text) ?? parseJson(text.slice(0, text.indexOf("\n")));
  const isForm = type === "application/x-www-form-urlencoded" && FORM.test(text);
  const keys =
    type === "multipart/form-data"
      ? text.matchAll(PART_NAME).map(([, name = ""]) => name)
      : new URLSearchParams(isForm ? text : "").keys();
  return Array.from(Iterator.from(keys).take(MOST_FORM_KEYS), (key) =>
    stepsOf(key).reduceRight<JsonObject>((inner, step) => (step === "" ? inner : { [step]: inner }), {}),
  );
}

/** Every part of a request that may hold a value, as it was sent and as the API would read it. */
function textsOf({ visit, path, body }: Call, headers: Record<string, string>): string[] {
  const fixed = new Set(path.split("/"));
  const encoded = [
    ...visit.path.split("/").filter((step) => !fixed.has(step)),
    visit.query,
    ...Object.entries(headers).flatMap(([name, value]) => (AUTOMATIC_HEADER.test(name) ? [] : [name, value])),
    body.text.replace(/^content-(type:.*|disposition: *form-data)/gim, ""),
  ].join("\n");
  const login = /^Basic +(\S+)/i.exec(headers.authorization ?? "")?.[1] ?? "";
  return [
    encoded,
    encoded.replace(/(%[\da-f]{2})+/gi, decodePath),
    body.text.replace(/\\(u[\da-f]{4}|.)/gi, (escaped) => String(parseJson(`"${escaped}"`) ?? " ")),
    Buffer.from(login, "base64").toString(),
  ];
}
