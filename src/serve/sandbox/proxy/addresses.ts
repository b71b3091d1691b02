import { passedHeaders } from "../../../system/http/passed-headers.ts";
import { isWithin } from "../../docs/paths.ts";
import { type ApiLayout, belowBase, layoutAt } from "./ownership.ts";

const THIS_MACHINE = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
const ADDRESS_HEADERS = ["location", "content-location", "link"];

/** How the sandbox's addresses and the upstream's stand for each other. */
export interface Addresses {
  upstreamHost: string;
  urlFor(path: string): string;
  /** Where the API's paths begin. It ends with a slash. */
  root: string;
  /**
   * Whether the upstream can be given the agent's own Host. Links that it builds from that then lead back
   * through the sandbox. A remote server needs its own name, and other paths would make such links wrong.
   */
  keepsHost(host: string): boolean;
  /** An answer's headers, with the upstream's addresses made the sandbox's. `from` is the URL that gave it. */
  relocated(headers: Headers, from: string, origin: string): Headers;
}

export function upstreamAddresses(layout: ApiLayout, upstreamUrl: string, stripBasePath: boolean): Addresses {
  const { basePath, mount } = layout;
  const upstream = new URL(upstreamUrl);
  const upstreamPath = upstream.pathname.replace(/\/+$/, "");
  const replacesBase = (upstreamPath !== "" || stripBasePath) && upstreamPath !== basePath;

  function urlFor(path: string): string {
    const rest = belowBase(stripBasePath ? layoutAt(layout, path) : layout, path);
    const asItIs = !replacesBase || rest === undefined || (basePath === "" && isWithin(path, upstreamPath));
    return upstream.origin + (asItIs ? path : upstreamPath + rest);
  }

  return {
    upstreamHost: upstream.host,
    urlFor,
    root: urlFor(`${basePath}/`),
    keepsHost: (host) =>
      upstream.protocol === "http:" &&
      THIS_MACHINE.test(upstream.host) &&
      THIS_MACHINE.test(host) &&
      mount === "" &&
      !replacesBase,
    relocated(original, from, origin) {
      const relocate = (address: string): string => {
        const target = URL.parse(address, from);
        if (target?.origin !== upstream.origin) return address;
        const rebased = replacesBase && basePath !== "" && isWithin(target.pathname, upstreamPath);
        const path = rebased ? basePath + target.pathname.slice(upstreamPath.length) : target.pathname;
        return (URL.canParse(address) ? origin : "") + mount + path + target.search + target.hash;
      };
      const headers = passedHeaders(original);
      for (const name of ADDRESS_HEADERS) {
        const value = headers.get(name);
        if (value) headers.set(name, withAddresses(name, value, relocate));
      }
      return headers;
    },
  };
}

/** A header's value, with each address in it changed. `name` is in lower case. */
export function withAddresses(name: string, value: string, change: (address: string) => string): string {
  if (!ADDRESS_HEADERS.includes(name)) return value;
  return name === "link" ? value.replace(/(?<=<)[^<>]*(?=>)/g, change) : change(value);
}
