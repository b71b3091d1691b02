import { isSeconds, labelled, type Scheme, toSeconds } from "./scheme.ts";

interface Spelling {
  /** The labels of the header's items, and what stands between two items. */
  time: string;
  signature: string;
  between: string;
  /** What is signed between the time and the body. */
  beforeBody: string;
}

type Signing = Omit<Scheme, "name" | "sample" | "stamped" | "identify"> & {
  sentAtOf(headers: Headers): number;
};

/** What Stripe and Paddle share: one header that lists a time and any number of signatures in hex. */
export function timedHeader(name: string, { time, signature, between, beforeBody }: Spelling): Signing {
  const values = (header: string | null, label: string): string[] =>
    labelled(
      (header ?? "").split(between).map((item) => item.trim()),
      label,
    );
  return {
    signatureHeader: name,
    keyEncoding: "utf8",
    // The makers' libraries refuse an old timestamp and accept any in the future.
    window: "past",
    rotates: true,
    preamble: ({ sentAt }) => toSeconds(sentAt) + beforeBody,
    headers: ({ sentAt }, macs) => ({
      [name]: [time + toSeconds(sentAt), ...macs.map((mac) => signature + mac.toString("hex"))].join(between),
    }),
    digestEncoding: "hex",
    claims(header) {
      const [seconds] = values(header, time);
      if (!isSeconds(seconds))
        return { problem: `the ${name} header has no ${time} timestamp in Unix seconds` };
      return { preamble: seconds + beforeBody, signatures: values(header, signature) };
    },
    sentAtOf: (headers) => Number(values(headers.get(name), time)[0]) * 1000,
  };
}
