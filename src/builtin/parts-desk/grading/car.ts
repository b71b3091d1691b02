import { EXAMPLE_VIN, vehicleOf } from "../catalogue.ts";
import type { Job, Vehicle } from "../schemas.ts";

const DRAWS = 60;
const WEIGHTS = [8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2];
/** The value of a letter in the check digit is its place here, modulo ten. */
const VALUES = "0123456789.ABCDEFGH..JKLMN.P.R..STUVWXYZ";

export interface NewPart {
  description: string;
  quantity?: number;
}

/** No vehicle's estimate has these, so wherever one shows, the app got it from this job. */
export const ADDED_PART = { description: "Wheel arch liner", quantity: 3 } satisfies NewPart;
export const SECOND_PART = { description: "Splash shield clip", quantity: 4 } satisfies NewPart;

/** For the estimated parts. Each differs from the others, from its place in the list and from every lead time. */
export const QUANTITIES = [6, 9, 5, 8, 7];

/** A car with a new VIN, and as unlike the docs' example and the world's jobs as there is, so that its job stands out. */
export function chooseCar(jobs: readonly Job[]): Vehicle {
  const known = [vehicleOf(EXAMPLE_VIN), ...jobs.map(({ vehicle }) => vehicle)];
  const overlap = ({ model, damage }: Vehicle): number =>
    Number(known.some((car) => car.model === model)) + Number(known.some((car) => car.damage === damage));
  return Array.from({ length: DRAWS }, () => vehicleOf(randomVin())).reduce((best, car) =>
    overlap(car) < overlap(best) ? car : best,
  );
}

/** With a right check digit, as an app may test it. */
function randomVin(): string {
  const serial = String(100_000 + Math.floor(Math.random() * 900_000));
  const draft = `JM1BL1SF0A1${serial}`;
  const sum = WEIGHTS.reduce(
    (total, weight, at) => total + weight * (VALUES.indexOf(draft.charAt(at)) % 10),
    0,
  );
  return `${draft.slice(0, 8)}${"0123456789X".charAt(sum % 11)}${draft.slice(9)}`;
}
