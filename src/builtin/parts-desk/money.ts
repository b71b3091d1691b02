const GST_PERCENT = 15;

export function toCents(amount: string): number {
  return Number(amount.replace(".", ""));
}

export function toAmount(cents: number): string {
  return `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;
}

export function sumOf(amounts: readonly string[]): string {
  return toAmount(amounts.reduce((sum, amount) => sum + toCents(amount), 0));
}

export function times(amount: string, quantity: number): string {
  return toAmount(toCents(amount) * quantity);
}

/** Half a cent rounds up. */
export function gstOn(amount: string): string {
  return toAmount(Math.floor((toCents(amount) * GST_PERCENT + 50) / 100));
}
