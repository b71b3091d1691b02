import { usageError } from "../../system/error.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { type Listener, listen } from "../../system/http/listen.ts";
import { createProof, type Proof } from "../tunnel/proof.ts";
import { forwardTo } from "./forward.ts";
import { createIntake, type Intake, type IntakeResult, rejected } from "./intake.ts";
import type { Scheme } from "./schemes/scheme.ts";
import { keyOf } from "./signature.ts";

/** GitHub, the largest of these senders, stops at 25 MB. */
const BODY_LIMIT_MIB = 25;

export interface ReceivedDelivery extends IntakeResult {
  path: string;
  /** When it was answered, in milliseconds since the epoch. */
  ts: number;
}

export interface ReceiverOptions {
  port: number;
  scheme: Scheme;
  forwardTo?: URL;
  /** Called before the sender is answered. */
  onDelivery(delivery: ReceivedDelivery): void;
  now?(): number;
}

export interface ReceiverServer extends Listener {
  /** For `openTunnel`. The receiver answers it from the start, and does not report it as a delivery. */
  proof: Proof;
  /** Starts verifying. Deliveries that came earlier have been waiting, and are judged now. Call it once. */
  useSecret(secret: string): void;
}

/** Binds a verifying receiver on loopback. The secret comes later, since subscribing needs the URL first. */
export function startReceiver(options: ReceiverOptions): ReceiverServer {
  const { port, scheme, forwardTo: target, onDelivery, now = Date.now } = options;
  if (target && isLoopbackHost(target.hostname) && Number(target.port) === port && port !== 0) {
    const remedy = "Give your app's URL, or listen on another --port.";
    throw usageError(
      "forward_loop",
      `--forward-to points at port ${port}, where pdesk itself listens.`,
      remedy,
    );
  }
  const proof = createProof();
  const intake = Promise.withResolvers<Intake>();

  const listener = listen("127.0.0.1", port, async (request) => {
    const proved = proof.answer(request);
    if (proved) return proved;
    const { challenge, ...outcome } = await decide(request, await intake.promise);
    onDelivery({ ...outcome, path: URL.parse(request.url, "http://localhost")?.pathname ?? "", ts: now() });
    const { status, reason, httpStatus } = outcome;
    return Response.json({ status, reason, challenge }, { status: httpStatus, headers: { allow: "POST" } });
  });

  return {
    ...listener,
    proof,
    useSecret(secret) {
      const key = keyOf(scheme, secret);
      intake.resolve(createIntake({ scheme, key, now, forward: target && forwardTo(target, scheme, key) }));
    },
  };
}

async function decide(request: Request, intake: Intake): Promise<IntakeResult> {
  if (request.method !== "POST") return rejected(405, `a delivery is a POST, not a ${request.method}`);
  const body = await readBody(request, BODY_LIMIT_MIB * MIB).catch(() => null);
  if (body === null) return rejected(400, "the connection closed before the body ended");
  if (body === undefined) return rejected(413, `the body is over the limit of ${BODY_LIMIT_MIB} MiB`);
  // A request with no Host header has a path for its URL.
  const url = URL.parse(request.url, "http://localhost") ?? new URL("http://localhost");
  return intake({ url, headers: request.headers, body });
}
