import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { holds } from "../../../test/support/seeded.ts";
import { chooseScheme } from "./schemes/choose.ts";
import { WINDOW_MS } from "./schemes/scheme.ts";
import { macOf } from "./signature.ts";
import { verify } from "./verify.ts";

// HMAC pads a key with zeros, so keys of one length are the ones that surely differ.
const keys = fc.uint8Array({ minLength: 24, maxLength: 24 });
const stamps = fc.record({ id: fc.uuid(), sentAt: fc.integer({ min: 1e9, max: 2e9 }).map((s) => s * 1000) });
const extras = fc.dictionary(
  fc.constantFrom("a", "b", "é"),
  fc.jsonValue({ stringUnit: "grapheme", maxDepth: 2 }),
);

describe.each(["sandbox", "standard", "svix", "stripe", "github", "shopify", "slack", "paddle"])(
  "the %s scheme",
  (name) => {
    const scheme = chooseScheme({ scheme: name });
    const deliveries = fc.tuple(keys, stamps, extras).map(([key, stamp, extra]) => {
      const body = Buffer.from(JSON.stringify(scheme.stamped({ ...scheme.sample(stamp), ...extra }, stamp)));
      const headers = scheme.headers(stamp, [macOf(key, scheme.preamble(stamp), body)]);
      const verdict = (changed = {}) =>
        verify(
          scheme,
          changed.key ?? key,
          { headers: new Headers({ ...headers, ...changed.headers }), body: changed.body ?? body },
          stamp.sentAt + (changed.age ?? 0),
        );
      return { key, stamp, body, headers, verdict };
    });

    test("accepts what it signed, for five minutes either way if it signs a time", () =>
      holds(deliveries, fc.integer({ min: -2, max: 2 }), fc.constantFrom(-1, 0, 1), (sent, off, side) => {
        const age = side * WINDOW_MS + off;
        const isTimely = scheme.window === "none" || Math.abs(age) <= WINDOW_MS;
        expect(sent.verdict({ age })).toMatchObject(
          isTimely ? { id: expect.stringContaining(sent.stamp.id) } : { httpStatus: 400 },
        );
      }));

    test("refuses a body or a key with any one bit changed", () =>
      holds(deliveries, fc.constantFrom("body", "key"), fc.nat(), fc.nat(7), (sent, part, place, bit) => {
        const bytes = Uint8Array.from(sent[part]);
        bytes[place % bytes.length] ^= 1 << bit;
        expect(sent.verdict({ [part]: bytes }).httpStatus).toBe(401);
      }));

    test("refuses a signature header with any one character changed, dropped or added", () =>
      holds(
        deliveries,
        fc.nat(),
        fc.nat(1),
        fc.stringMatching(/^[!-+\--~]?$/),
        (sent, place, dropped, added) => {
          const header = sent.headers[scheme.signatureHeader];
          const changed = [...header].toSpliced(place % header.length, dropped, added).join("");
          fc.pre(changed !== header);
          expect(sent.verdict({ headers: { [scheme.signatureHeader]: changed } }).httpStatus).toBe(401);
        },
      ));
  },
);
