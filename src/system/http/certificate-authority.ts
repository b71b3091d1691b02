import { isIP } from "node:net";
import { isLoopbackHost } from "./hosts.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
const VALID_DAYS = 30;
const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];

/** What a TLS server takes, in PEM. */
export interface Identity {
  cert: string;
  key: string;
}

/** An identity for these hosts from a new authority, which is added to the `trusted` ones of an enclosure. */
export async function trustedIdentity(trusted: string[], hosts: readonly string[]): Promise<Identity> {
  const authority = await newCertificateAuthority(Date.now());
  trusted.push(authority.certificate);
  return authority.issue(hosts.flatMap((host) => (isLoopbackHost(host) ? [host, ...LOOPBACK_NAMES] : host)));
}

/** A private certificate authority. Its key cannot be exported, so it is never anywhere but in pdesk's memory. */
export interface CertificateAuthority {
  /** In PEM. It holds no secret, and is what a client must trust. */
  certificate: string;
  /** A host is a name, which may begin with `*.`, or an IP address. */
  issue(hosts: readonly string[]): Promise<Identity>;
}

/** Both certificates have every extension that strict clients ask for, as Python does from 3.13. */
export async function newCertificateAuthority(now: number): Promise<CertificateAuthority> {
  // The library looks for this as it loads.
  await import("reflect-metadata");
  const x509 = await import("@peculiar/x509");
  const { KeyUsageFlags: usage, X509CertificateGenerator: generator } = x509;
  const terms = {
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(now - DAY_MS),
    notAfter: new Date(now + VALID_DAYS * DAY_MS),
  };
  const keys = await crypto.subtle.generateKey(ALGORITHM, false, ["sign", "verify"]);
  const own = await generator.createSelfSigned({
    ...terms,
    keys,
    name: `CN=Sandbox CA ${crypto.randomUUID()}`,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(usage.keyCertSign | usage.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const certificate = `${own.toString("pem")}\n`;

  return {
    certificate,
    async issue(hosts) {
      const { publicKey, privateKey } = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
      const issued = await generator.create({
        ...terms,
        publicKey,
        signingKey: keys.privateKey,
        subject: "CN=Sandbox",
        issuer: own.subject,
        extensions: [
          new x509.BasicConstraintsExtension(false, undefined, true),
          new x509.KeyUsagesExtension(usage.digitalSignature, true),
          new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
          new x509.SubjectAlternativeNameExtension(
            [...new Set(hosts)].map((value) => ({ type: isIP(value) ? "ip" : "dns", value })),
          ),
          await x509.SubjectKeyIdentifierExtension.create(publicKey),
          await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
        ],
      });
      return {
        cert: `${issued.toString("pem")}\n${certificate}`,
        key: x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", privateKey), "PRIVATE KEY"),
      };
    },
  };
}
