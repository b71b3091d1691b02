/** Gives a function that does each piece of work in its turn, with at most `count` under way. */
export function inLanes(count) {
  const waiting = [];
  let free = count;
  return async (work) => {
    if (free > 0) free--;
    else await new Promise((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      if (waiting.length > 0) waiting.shift()();
      else free++;
    }
  };
}
