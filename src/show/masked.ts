import { maskKeys } from "../system/secrets/mask.ts";

/** A copy with the keys in every text masked. Ids are left whole, since forms send them back. */
export function masked<Data>(data: Data, more: (text: string, key: string) => string = (text) => text): Data {
  return JSON.parse(JSON.stringify(data), (key, value: unknown) =>
    typeof value === "string" && key !== "id" ? more(maskKeys(value), key) : value,
  );
}
