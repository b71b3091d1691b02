/** What `work` gives, or `fallback` if it throws. */
export function orElse<Value>(work: () => Value, fallback: Value): Value {
  try {
    return work();
  } catch {
    return fallback;
  }
}
