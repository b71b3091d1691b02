import { describe, expect, test } from "bun:test";
import { readLog } from "./log-reader.ts";

const fetched = (path, ts) => ({ evt: "docs_request", mode: "html", path, status: 200, ts });
/** The second and third are two requests that nothing in their lines tells apart. */
const EVENTS = [fetched("/a", 1000), fetched("/b", 2000), fetched("/b", 2000), fetched("/é", 3000)];
const text = (value) => JSON.stringify(value);
const indented = (value) => JSON.stringify(value, null, 2);
const sorted = (event) => Object.fromEntries(Object.entries(event).sort().reverse());

async function read(content) {
  const events = [];
  const gaps = await readLog("t", [Buffer.from(content)], (event) => events.push(event));
  return { events, gaps };
}

const vercel = (event, index, more = {}) => ({
  id: `r${index}`,
  timestamp: event.ts,
  message: text(event),
  logs: [{ message: "ready" }, { message: text(event) }],
  ...more,
});
const cloudWatch = (event, index) => ({
  eventId: String(index),
  timestamp: event.ts,
  message: `2026-01-01T00:00:00Z\tabc\tINFO\t${text(event)}\n`,
});
const NAMED = {
  Vercel: vercel,
  CloudWatch: cloudWatch,
  "Google Cloud, as text": (event, index) => ({ insertId: `i${index}`, textPayload: text(event) }),
  "Google Cloud, parsed": (event, index) => ({ insertId: `i${index}`, jsonPayload: sorted(event) }),
};
const UNNAMED = {
  Fly: (event) => ({ level: "info", instance: "m1", message: text(event), meta: {} }),
  "Fly's API": (event) => ({ type: "logs", attributes: { message: text(event) } }),
  Docker: (event) => ({ log: `${text(event)}\n`, stream: "stdout" }),
  "a collector that names its container": (event) => ({ id: "web", log: text(event), parsed: sorted(event) }),
  "CloudWatch's console": (event) => ({ "@timestamp": "2026-01-01 00:00:00.000", "@message": event }),
  Logpush: (event) => ({ Outcome: "ok", Logs: [{ Message: [text(event)] }] }),
};
const LAYOUTS = {
  lines: (records) => records.map(text).join("\n"),
  "indented records": (records) => records.map(indented).join("\n"),
  "records with nothing between": (records) => records.map(text).join(""),
  "an array": text,
  "an array with a record a line": (records) => `[${records.map(text).join(",\n")}]`,
  "an indented array, newest first": (records) => indented(records.toReversed()),
  "a document": (records) => text({ entries: records }),
  "an indented document": (records) => indented({ events: records, nextForwardToken: "f" }),
};

describe.each(Object.entries(LAYOUTS))("as %s", (_layout, layout) => {
  test.each(Object.entries({ ...NAMED, ...UNNAMED }))("%s gives each request once", async (_host, wrap) => {
    expect(await read(layout(EVENTS.map((event, index) => wrap(event, index))))).toEqual({
      events: EVENTS,
      gaps: [],
    });
  });

  test.each(Object.entries(NAMED))("a record that %s gave twice counts once", async (_host, wrap) => {
    const records = EVENTS.map((event, index) => wrap(event, index));
    expect((await read(layout([...records, ...records.slice(1)]))).events).toEqual(EVENTS);
  });
});

test("equal lines of one record stay two, and a shortened summary is no damage", async () => {
  const logs = EVENTS.map((event) => ({ message: text(event) }));
  for (const message of [text(EVENTS[1]), text(EVENTS[1]).slice(0, 30)])
    expect(await read(text(vercel(EVENTS[0], 0, { message, logs })))).toEqual({ events: EVENTS, gaps: [] });
});

test("the rows of a CloudWatch query are read", async () => {
  const results = EVENTS.map((event) => [{ field: "@message", value: text(event) }]);
  expect((await read(indented({ results, status: "Complete" }))).events).toEqual(EVENTS);
});

test("an event in what a host records of the request is not counted", async () => {
  const message = text(fetched("/other", 1));
  const request = { requestUserAgent: message, httpRequest: { message }, proxy: { headers: { message } } };
  expect((await read(text(vercel(EVENTS[0], 0, request)))).events).toEqual([EVENTS[0]]);
});

test("a line that Docker broke into pieces is put together", async () => {
  const event = { ...EVENTS[0], pages: Array.from({ length: 4000 }, (_, index) => `/page-${index}`) };
  const [first, ...rest] = `${text(event)}\n`.match(/.{1,16384}/gs).map((log) => ({ log, stream: "stdout" }));
  const content = LAYOUTS.lines([first, { log: "warning\n", stream: "stderr" }, ...rest]);
  expect(await read(content)).toEqual({ events: [event], gaps: [] });
});

test("a document too long to hold is read record by record", async () => {
  const many = Array.from({ length: 9000 }, (_, index) => fetched("/a", index));
  const entries = many.map((event, index) => vercel(event, index, { padding: "x".repeat(2000) }));
  const bytes = Buffer.from(indented({ entries }));
  let count = 0;
  expect([await readLog("t", [bytes], () => count++), count]).toEqual([[], 9000]);
});

test("an export that is cut off or has more pages is incomplete", async () => {
  const events = EVENTS.map(cloudWatch);
  const whole = indented({ events });
  const cut = await read(whole.slice(0, whole.lastIndexOf("    {")));
  expect(cut).toMatchObject({ events: EVENTS.slice(0, 3), gaps: [{ code: "damaged_line" }] });
  expect(await read(text(vercel(EVENTS[0], 0)).slice(0, -1))).toMatchObject({ events: [EVENTS[0]] });
  expect(await read(text(EVENTS.map(NAMED["Google Cloud, parsed"])).slice(0, -60))).toMatchObject({
    events: EVENTS.slice(0, 3),
    gaps: [{ code: "damaged_line" }],
  });
  for (const print of [text, indented]) {
    const page = print({ events: events.slice(0, 2), nextToken: "t" });
    expect((await read(page)).gaps).toEqual([{ code: "more_pages" }]);
    expect(await read(`${page}\n${print({ events: events.slice(2) })}`)).toEqual({
      events: EVENTS,
      gaps: [],
    });
  }
});

test.each([
  [`timestamp,message\n1,"${text(EVENTS[0]).replaceAll('"', '""')}"\n`, "export in CSV"],
  ["---\ninsertId: a\njsonPayload:\n  evt: docs_request\n", "export in YAML"],
  [indented({ events: [] }), "none of its records"],
  [text({ printed: text(EVENTS[0]) }), "under a key that pdesk does not read"],
])("an export that cannot be read is named: %#", async (content, words) => {
  await expect(read(content)).rejects.toThrow(words);
});
