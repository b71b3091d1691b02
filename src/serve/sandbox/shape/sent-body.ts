import { MIB } from "../../../system/http/body.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { openBody, streamOf } from "../proxy/answer-body.ts";
import { uncompressed } from "../proxy/leak-guard.ts";

/** Of a request's body, and of an answer's. */
export const MOST_READ = MIB;

/** A body of another type that gives no length may be a stream, which must reach the API as it comes. */
const HAS_AN_END =
  /^(application\/([\w.-]+\+)?json|application\/x-www-form-urlencoded|multipart\/form-data)\s*(;|$)/i;

/** What could be read of a request's body. */
export interface SentBody {
  text: string;
  isWhole: boolean;
  /** The text as JSON, where the API has parsed it already. */
  json?: unknown;
}

interface PeekedBody extends SentBody {
  /** To pass on in place of the request's own body, where that was read. */
  replay?: Uint8Array | ReadableStream<Uint8Array>;
}

const peeks = new WeakMap<Request, Promise<PeekedBody>>();

/** Reads the beginning of a body, however often it is asked for. Rejects if the client breaks it off. */
export function peekBody(request: Request): Promise<PeekedBody> {
  return peeks.getOrInsertComputed(request, peek);
}

async function peek({ body, headers }: Request): Promise<PeekedBody> {
  if (!body) return { text: "", isWhole: true };
  const [type, length] = [headers.get("content-type") ?? "", headers.get("content-length")];
  const isWorthReading =
    length === null ? HAS_AN_END.test(type) : Number(length) <= MOST_READ || /^multipart\//i.test(type);
  if (!isWorthReading) return { text: "", isWhole: false };
  const opened = await openBody(body, MOST_READ + 1);
  const { opening, rest = async () => ({ done: true }) } = opened;
  const plain = uncompressed(opening, headers.get("content-encoding"), MOST_READ);
  const isStillPacked = plain === opening && headers.has("content-encoding");
  return {
    text: decodeText(plain.subarray(0, MOST_READ)),
    isWhole: !opened.rest && plain.length <= MOST_READ && !isStillPacked,
    // A body that came in chunks goes on in chunks, since an API may refuse that.
    replay: opened.rest || length === null ? streamOf({ ...opened, rest }) : opening,
  };
}
