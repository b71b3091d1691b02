import { expect, test } from "bun:test";
import { changesBetween } from "../../../grade/browser/text-changes.ts";
import { saysStatus, tellsApart } from "./match-wording.ts";
import { gainsSign, verifiedCount } from "./status-wording.ts";

test.each([
  ["Requested", "Confirmed ✓ Verified webhook", true],
  ["Confirmed, not verified yet", "Confirmed, verified", true],
  ["2 verified, 0 rejected", "3 verified, 0 rejected", true],
  ["Rejected 1 Verified 2", "Rejected 1 Verified 3", true],
  ["Events", "Events\nconfirmed | signature OK", true],
  ["2 verified, 0 rejected", "2 verified, 4 rejected", false],
  ["Rejected 1 Verified 2", "Rejected 5 Verified 2", false],
  ["2 verified of 2 received", "2 verified of 6 received", false],
  ["Verified 3 s ago", "Verified 1 minute ago", false],
  ["Verified webhooks, 10:15:01", "Verified webhooks, 10:15:04", false],
  ["Events", "Events\nconfirmed | could not be verified", false],
  ["Events", "Events\nconfirmed | unverified", false],
  ["Requested", "Confirmed, awaiting a verified webhook", false],
  ["Offers", "Offers\nFernway Genuine Parts", false],
])("from %j to %j gains a sign of verification: %p", (before, after, expected) => {
  expect(changesBetween(before, after).some(gainsSign)).toBe(expected);
});

test.each([
  ["Order requested, signature verified 31 Dec 2026, 9:20:46 am", 0],
  ["December 31, 2026 verified", 0],
  ["Verified 3 on 31 Dec", 3],
  ["Verified 12 decisions", 12],
])("%j counts %d as verified", (text, count) => {
  expect(verifiedCount(text)).toBe(count);
});

test.each([
  ["matched", ["matched"]],
  ["Billed as ordered", ["matched"]],
  ["No variance", ["matched"]],
  ["Match status: price_variance", ["price_variance"]],
  ["Price differs", ["price_variance"]],
  ["Qty mismatch", ["quantity_variance"]],
  ["Does not match", ["price_variance", "quantity_variance"]],
  ["1 | $412.50 | aftermarket", []],
])("a row that says %j gives the status %j", (row, expected) => {
  const statuses = ["matched", "price_variance", "quantity_variance"];
  expect(statuses.filter((status) => saysStatus(row, status))).toEqual(expected);
});

test.each([
  [["Lamp spot on", "Door spot on"], ["dearer", "came up light"], true],
  [["5 $4.00", "2 $9.00"], ["4 $3.00 price differs"], true],
  [["5 $4.00", "2 $9.00"], ["4 $3.00 was $2.00"], false],
  [["Billed", "Billed"], ["Billed"], false],
  [["variance", "variance"], ["matched"], false],
])("lines that say %j are told from lines that say %j: %p", (matched, varied, expected) => {
  expect(tellsApart(matched, varied)).toBe(expected);
});
