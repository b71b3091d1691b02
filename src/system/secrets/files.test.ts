import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import {
  cpSync,
  linkSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  truncateSync,
} from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { folder } from "../../../test/support/pdesk.ts";
import { masking, restoring } from "./file-masks.ts";
import { edited, editFolder } from "./files.ts";
import { fingerprintOf, valueIn } from "./fingerprints.ts";
import { remember } from "./known.ts";

const ODD = { name: "ODD", value: 'made-up/key+7f3a"91c0?5e2d é' };
const [KEY, PIN, SHORT] = [
  { name: "ACME_KEY", value: "made-up-key-7f3a91c05e2d" },
  { name: "ACME_PIN", value: "made-up-pin-0b6f11aa9c44" },
  { name: "A_RATHER_LONG_NAME", value: "pw-4-7-11" },
];
const ALL = [ODD, KEY, PIN, SHORT];
remember(ALL);

const wrapped = (text, width) => text.replace(new RegExp(`.{${width}}`, "g"), "$&\n");
const coded = (encoding) => [
  (text) => Buffer.from(text).toString(encoding),
  (text) => Buffer.from(text.replaceAll("\n", ""), encoding).toString(),
];
const [base64, hex] = [coded("base64"), coded("hex")];

test.each([
  ["JSON", JSON.stringify, JSON.parse],
  [
    "JSON within JSON",
    (text) => JSON.stringify(JSON.stringify(text)),
    (text) => JSON.parse(JSON.parse(text)),
  ],
  ["a URL", encodeURIComponent, decodeURIComponent],
  ["a form", (text) => `${new URLSearchParams({ text })}`, (text) => new URLSearchParams(text).get("text")],
  ["HTML", Bun.escapeHTML, String],
  [
    "base64 in lines, within JSON",
    (text) => JSON.stringify(wrapped(base64[0](text), 76)),
    (text) => base64[1](JSON.parse(text)),
  ],
  ["base64url", ...coded("base64url")],
  ["hex in lines", (text) => wrapped(hex[0](text), 60), hex[1]],
])("masks a secret at any place in %s", (_, encode, decode) => {
  fc.assert(
    fc.property(fc.nat(120), fc.nat(5), (before, after) => {
      const encoded = encode(`${"a".repeat(before)}${ODD.value}${"b".repeat(after)}`);
      const masked = `${edited(Buffer.from(encoded), masking())}`;
      expect(masked).toHaveLength(Buffer.byteLength(encoded));
      expect(decode(masked)).not.toMatch(/made-up|7f3a|91c0/);
    }),
  );
});

test("any mix of secrets and other bytes comes back as it was, and a binary file keeps its length", () => {
  const spelt = ALL.flatMap(({ value }) => [value, encodeURIComponent(value), base64[0](value)]);
  const piece = fc.oneof(fc.constantFrom(...spelt, "\0"), fc.string({ unit: "grapheme", maxLength: 9 }));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const bytes = Buffer.from(pieces.join(" "));
      const masked = edited(bytes, masking());
      expect(spelt.filter((each) => masked.includes(each))).toEqual([]);
      if (bytes.includes(0)) expect(masked).toHaveLength(bytes.length);
      expect(`${edited(masked, restoring(ALL, true))}`).toBe(`${bytes}`);
    }),
  );
});

test("a mask is filled in by its name, with a value of any length, and the others are reported", () => {
  const masked = edited(Buffer.from(`${KEY.value} ${PIN.value} ${SHORT.value}`), masking());
  expect(`${masked}`).toBe("MASKED_ACME_KEY_xxxxxxx_ MASKED_ACME_PIN_xxxxxxx_ MASKED_A_RATHER_LONG_NAME_x_");
  const left = [];
  const account = [
    { name: "ACME_PIN", value: "new pin" },
    { name: "ACME_KEY", value: "another-key" },
  ];
  const filled = edited(
    masked,
    restoring(account, false, (name, isFilled) => isFilled || left.push(name)),
  );
  expect([`${filled}`, left]).toEqual(["another-key new pin MASKED_A_RATHER_LONG_NAME_x_", [SHORT.name]]);
});

test("masks contents, names, links and archives, across the pieces of a large file, and no file elsewhere", async () => {
  const outside = join(folder({ login: KEY.value }), "login");
  const root = folder({
    [`${KEY.value}/${KEY.value}`]: `é ${KEY.value}\n`,
    "log.gz": Bun.gzipSync(KEY.value),
    big: `${"-".repeat(2 ** 20 - 9)}${KEY.value}${"-".repeat(2 ** 20)}`,
  });
  linkSync(outside, join(root, "hard"));
  symlinkSync(outside, join(root, "soft"));
  symlinkSync(`/${KEY.value}`, join(root, "named"));
  const read = (path) => readFileSync(join(root, path), "utf8");

  for (const [edit, text] of [
    [masking(), "MASKED_ACME_KEY_xxxxxxx_"],
    [restoring(ALL, true), KEY.value],
  ]) {
    await editFolder(root, edit);
    expect(read(`${text}/${text}`)).toBe(`é ${text}\n`);
    expect(`${Buffer.from(Bun.gunzipSync(readFileSync(join(root, "log.gz"))))}`).toBe(text);
    expect(read("big").replace(/^-+|-+$/g, ({ length }) => `(${length})`)).toBe(
      `(${2 ** 20 - 9})${text}(${2 ** 20})`,
    );
    expect([readlinkSync(join(root, "named")), read("hard"), read("soft")]).toEqual([
      `/${text}`,
      text,
      KEY.value,
    ]);
  }
});

test("the largest files past the limit are left and named, and the rest is masked", async () => {
  const root = folder({ small: KEY.value, huge: "" });
  truncateSync(join(root, "huge"), 5 * 2 ** 30);
  expect(await editFolder(root, masking())).toEqual(["huge"]);
  expect(readFileSync(join(root, "small"), "utf8")).toStartWith("MASKED_");
});

test("a SQLite database keeps the rows of its log, and its indexes still find them", async () => {
  const [live, root] = [folder(), folder()];
  using writer = new Database(join(live, "db"));
  writer.run("PRAGMA journal_mode = WAL; CREATE TABLE keys (key TEXT UNIQUE)");
  for (const key of ["a", "b", KEY.value, "z"]) writer.run("INSERT INTO keys VALUES (?)", [key]);
  cpSync(live, root, { recursive: true });

  await editFolder(root, masking());
  expect(readdirSync(root).filter((name) => readFileSync(join(root, name)).includes(KEY.value))).toEqual([]);
  using reader = new Database(join(root, "db"));
  expect(reader.query("PRAGMA integrity_check").values()).toEqual([["ok"]]);
  expect(reader.query("SELECT key FROM keys ORDER BY key").values().flat()).toEqual([
    "MASKED_ACME_KEY_xxxxxxx_",
    "a",
    "b",
    "z",
  ]);
});

test("a fingerprint finds its value at any place, and no other", () => {
  const print = fingerprintOf(ODD);
  fc.assert(
    fc.property(fc.uint8Array(), fc.uint8Array(), (before, after) => {
      const around = (text) => Buffer.concat([before, Buffer.from(text), after]);
      expect([
        valueIn(print, around(ODD.value)),
        valueIn(print, around(ODD.value.replace("7", "8"))),
      ]).toEqual([ODD.value, undefined]);
    }),
  );
});
