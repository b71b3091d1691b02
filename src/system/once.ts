/** Puts off work until its result is first needed, and keeps that. Most pages of a large corpus are never read. */
export function once<Result>(work: () => Result): () => Result {
  let done: { result: Result } | undefined;
  return () => {
    done ??= { result: work() };
    return done.result;
  };
}

/** For work that is done already. A closure made where it was done would keep all of that scope alive. */
export function constant<Result>(result: Result): () => Result {
  return () => result;
}
