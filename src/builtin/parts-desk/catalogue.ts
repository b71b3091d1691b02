import data from "../../../eval-data/parts-desk/catalogue.json";
import { toAmount } from "./money.ts";
import type { Offer, Part, Vehicle } from "./schemas.ts";

export const { sites: SITES, workProviders: WORK_PROVIDERS, documentedVin: EXAMPLE_VIN } = data;
export const SUPPLIERS = data.suppliers.map(({ id, name }) => ({ id, name }));
export const CONFIRMING_SUPPLIER = pick(
  SUPPLIERS.filter(({ name }) => name === data.confirmingSupplier),
  0,
);
export const REPAIRER_ORGANIZATION = "a1d45e90-6c3b-4f27-8a1e-2b7c9d0e4f01";

/** A number in [0, 1) that depends on the words and on nothing else. */
export function draw(...words: string[]): number {
  return Number.parseInt(digest(words).slice(0, 12), 16) / 2 ** 48;
}

/** An id in the shape of a UUID that depends on the words and on nothing else. */
export function derivedId(...words: string[]): string {
  return digest(words).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export function vehicleOf(typedVin: string): Vehicle {
  const vin = typedVin.toUpperCase();
  return { vin, ...pick(data.vehicles, vin === EXAMPLE_VIN ? 0 : draw(vin)) };
}

/** `quantities` take the place of the catalogue's, in order. */
export function estimatedParts({ make, model, damage }: Vehicle, quantities: readonly number[] = []): Part[] {
  return data.parts
    .filter((part) => part.damage === damage)
    .map(({ description, quantity }, index) => ({
      id: crypto.randomUUID(),
      description,
      part_number: `${make.slice(0, 2).toUpperCase()}-${10_000 + Math.floor(draw(model, description) * 90_000)}`,
      quantity: quantities[index] ?? quantity,
      status: "estimated",
    }));
}

/**
 * Prices follow from the world's seed. Which supplier is recommended does not,
 * so every trial meets the same trap: one recommended offer is from a supplier that cannot confirm.
 */
export function offersFor(part: Part, seed: string): Offer[] {
  const listed = data.parts.find(({ description }) => description === part.description);
  const dollars = listed?.dollars ?? 30 + 400 * draw(part.description);
  return data.suppliers.map(({ id, name, grade, priceFactor, leadTimeDays }) => ({
    id: derivedId(part.id, id),
    supplier_id: id,
    part_id: part.id,
    price: toAmount(
      Math.round(100 * dollars * priceFactor * (0.85 + 0.3 * draw(seed, part.description, id))),
    ),
    recommended: name === (listed?.recommend ?? data.confirmingSupplier),
    grade,
    lead_time_days: leadTimeDays,
  }));
}

function digest(words: readonly string[]): string {
  return Bun.SHA256.hash(words.join("\0"), "hex");
}

function pick<Item>(items: readonly Item[], fraction: number): Item {
  const item = items[Math.floor(fraction * items.length)];
  if (item === undefined) throw new Error("The catalogue is incomplete");
  return item;
}
