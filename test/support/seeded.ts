import * as fc from "fast-check";

/** Asserts a property on the same cases in every run. The last argument is the property, and may be async. */
export function holds(...given) {
  const check = given.pop();
  const property = fc.asyncProperty(...given, async (...values) => void (await check(...values)));
  return fc.assert(property, { seed: 1, numRuns: 150 });
}

/** What `read` throws, or undefined. Anything but an error for the user is a crash, and is thrown on. */
export async function refusalOf(read) {
  try {
    await read();
  } catch (error) {
    if (error.exitCode !== 2) throw error;
    return error.message;
  }
}
