/** `count(1, "page")` is "1 page" and `count(1200, "page")` is "1,200 pages". */
export function count(amount: number, one: string, many: string = `${one}s`): string {
  return `${grouped(amount)} ${amount === 1 ? one : many}`;
}

/** Thousands separators without Intl, which takes longer to load than most commands take to run. */
export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}
