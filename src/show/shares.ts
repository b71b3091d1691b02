import type { Range } from "../record/formats/figures.ts";
import { grouped } from "../system/text/plural.ts";

/** `0.273` is "27%". Only none and all are shown as 0% and 100%. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** "42%", or "42% to 60%". */
export function rangeText({ low, high }: Range, show: (value: number) => string = percent): string {
  return show(low) === show(high) ? show(low) : `${show(low)} to ${show(high)}`;
}

/** Rounded up, so that a p-value just above 0.05 never reads as 0.05. */
export function pText(pValue: number): string {
  if (pValue < 0.001) return "p < 0.001";
  const scale = pValue < 0.1 ? 1000 : 100;
  return `p = ${Math.ceil(pValue * scale - 1e-7) / scale}`;
}

/** A ratio as a change: `1.25` is "+25%". Only a ratio of 0 is "-100%". */
export function changeText(ratio: number): string {
  const change = Math.max(ratio > 0 ? -99 : -100, Math.round(100 * (ratio - 1)));
  return `${change > 0 ? "+" : ""}${grouped(change)}%`;
}

/** A difference of rates in points: `0.273` is "+27". One under a point keeps a digit, so that only 0 reads as 0. */
export function pointsText(difference: number, round: (points: number) => number = Math.round): string {
  const points = Number((100 * difference).toFixed(6));
  const shown = round(points) || Number(points.toPrecision(1));
  return `${shown > 0 ? "+" : ""}${shown}`;
}

/** "-3 to +27", rounded outward so that it never claims more than is known. */
export function pointsIntervalText({ low, high }: Range): string {
  return `${pointsText(low, Math.floor)} to ${pointsText(high, Math.ceil)}`;
}

/** "3 of 5", or "3 to 4 of 5" where one is undetermined. */
export function shareText(sure: number, undetermined: number, of: string): string {
  return `${rangeText({ low: sure, high: sure + undetermined }, grouped)} of ${of}`;
}
