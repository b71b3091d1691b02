import { MIB } from "../../../system/http/body.ts";

/** Most answers are whole by then, and one that breaks off sooner can still be answered with a 502. */
const HOLD_MS = 100;
const MOST_HELD = 8 * MIB;

type Body = ReadableStream<Uint8Array>;

export interface OpenedBody {
  /** What has been read. */
  opening: Buffer;
  /** Absent where the opening is all of it. */
  rest?: () => Promise<{ done: true } | { done: false; value: Uint8Array }>;
  cancel(): Promise<void>;
}

/** Reads `atLeast` bytes, and then what comes within a moment. Rejects if the body breaks off meanwhile. */
export async function openBody(body: Body | null, atLeast: number): Promise<OpenedBody> {
  if (!body) return { opening: Buffer.alloc(0), cancel: async () => {} };
  const reader = body.getReader();
  const cancel = (): Promise<void> => reader.cancel().catch(() => {});
  const moment = Promise.withResolvers<undefined>();
  const timer = setTimeout(moment.resolve, HOLD_MS);
  using _timer = { [Symbol.dispose]: () => clearTimeout(timer) };
  const chunks: Uint8Array[] = [];
  for (let size = 0; ; ) {
    let next = reader.read();
    next.catch(() => {});
    const read =
      size < atLeast ? await next : size < MOST_HELD && (await Promise.race([moment.promise, next]));
    if (!read) {
      const rest = (): typeof next => {
        const taken = next;
        next = taken.then(() => reader.read());
        next.catch(() => {});
        return taken;
      };
      return { opening: Buffer.concat(chunks), rest, cancel };
    }
    if (read.done) return { opening: Buffer.concat(chunks), cancel };
    chunks.push(read.value);
    size += read.value.length;
  }
}

/** The body from its beginning. `onEnd` is called once, before the client can see the end. */
export function streamOf(
  { opening, rest, cancel }: Required<OpenedBody>,
  onEnd: (brokeOff: boolean) => void = () => {},
): Body {
  let hasEnded = false;
  const end = (brokeOff: boolean): void => {
    if (!hasEnded) onEnd(brokeOff);
    hasEnded = true;
  };
  return new ReadableStream({
    start: (controller) => void (opening.length > 0 && controller.enqueue(opening)),
    async pull(controller) {
      const read = await rest().catch(() => undefined);
      if (hasEnded) return;
      if (read && !read.done) return controller.enqueue(read.value);
      end(!read);
      // The connection is cut, so that the client cannot take a part for the whole. Bun would print any reason given.
      if (read) controller.close();
      else controller.error();
    },
    cancel() {
      end(false);
      return cancel();
    },
  });
}
