import { X509Certificate } from "node:crypto";
import { basename } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { withTimeout } from "../../system/bounded.ts";
import { environmentError, reasonOf } from "../../system/error.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import type { Connect } from "../../system/process/network/streams.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { guardTree } from "../../system/process/tree.ts";
import { requireBrowser } from "./find-browser.ts";
import { startRelay } from "./relay.ts";

const LAUNCH_MS = 60_000;
const ACTION_MS = 10_000;

/** An app's page may load libraries and fonts from these. An agent may not: they also serve files from GitHub. */
const LIBRARY_HOSTS = [
  ...["cdn.jsdelivr.net", "unpkg.com", "esm.sh", "cdn.skypack.dev", "ga.jspm.io", "cdnjs.cloudflare.com"],
  ...["cdn.tailwindcss.com", "cdn.socket.io", "code.jquery.com", "fonts.googleapis.com", "fonts.gstatic.com"],
];

/** Chromium heeds only the last `--disable-features`, so ours repeats what Playwright turns off. */
const OFF_IN_PLAYWRIGHT = [
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "TcpPortRandomizationWin",
  "ThirdPartyStoragePartitioning",
];

/** With these on, each context renders a toolbar that nobody sees, which costs more than the page does. */
const UNSEEN_TOOLBAR = [
  "InitialWebUI",
  "PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
  "WebUIReloadButton",
];

const HEADLESS_FLAGS = [
  "--disable-gpu",
  `--disable-features=${[...OFF_IN_PLAYWRIGHT, ...UNSEEN_TOOLBAR].join(",")}`,
];

export interface LaunchOptions {
  /** Pages then see the network as the app in it does. */
  enclosure?: Enclosure;
  /** Opens a window for a person. */
  headed?: boolean;
  /** No host name resolves, not even those that Chromium looks up by itself as it starts. */
  offline?: boolean;
  /** Closes the browser, which ends every wait on it. */
  signal?: AbortSignal;
}

export interface OpenBrowser extends AsyncDisposable {
  playwright: Browser;
  /** As in "chromium 140.0.7339.80". */
  name: string;
  /** For a context that is given a relay of its own. Undefined where pages connect by themselves. */
  connect: Connect | undefined;
  /** A page in a context of its own, which shares no cookies or storage with any other. */
  newPage(options?: BrowserContextOptions): Promise<Page>;
}

/** Starts the machine's Chrome or Chromium. Having none, or one that does not start, is exit 3. */
export async function launchBrowser({
  headed = false,
  offline,
  enclosure,
  signal,
}: LaunchOptions = {}): Promise<OpenBrowser> {
  const executablePath = requireBrowser({ headed });
  await using stack = new AsyncDisposableStack();
  const scratch = stack.use(scratchFolder());
  const connect = enclosure?.connector(LIBRARY_HOSTS);
  const proxy = connect && { server: stack.use(await startRelay(connect)).url, bypass: "<-loopback>" };
  const { mark } = stack.use(guardTree());
  const { chromium } = await import("playwright-core");
  const playwright = await chromium
    .launch({
      executablePath,
      proxy,
      headless: !headed,
      // Chromium writes its title over its environment, so the mark goes among its arguments too.
      args: [
        "--disable-quic",
        `--${mark}`,
        ...(headed ? [] : HEADLESS_FLAGS),
        ...trustFlags(enclosure?.trusted ?? []),
        ...(offline ? ["--host-resolver-rules=MAP * ~NOTFOUND"] : []),
      ],
      env: { ...process.env, [mark]: "1", XDG_CONFIG_HOME: scratch.path, XDG_CACHE_HOME: scratch.path },
      artifactsDir: scratch.path,
      timeout: LAUNCH_MS,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error: unknown) => {
      throw launchError(executablePath, headed, error);
    });
  const close = (): Promise<unknown> => withTimeout(5000, playwright.close()).catch(() => undefined);
  signal?.addEventListener("abort", close);
  stack.defer(async () => {
    signal?.removeEventListener("abort", close);
    await close();
  });
  signal?.throwIfAborted();

  const owned = stack.move();
  return {
    playwright,
    connect,
    name: `${basename(executablePath)} ${playwright.version()}`,
    async newPage(options) {
      const viewport = headed ? null : { width: 1280, height: 900 };
      const context = await playwright.newContext({ viewport, acceptDownloads: false, ...options });
      context.setDefaultTimeout(ACTION_MS);
      return context.newPage();
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Chromium reads no file of authorities, but takes the hashes of their keys. */
function trustFlags(certificates: readonly string[]): string[] {
  const hashes = certificates.map((pem) =>
    Bun.SHA256.hash(new X509Certificate(pem).publicKey.export({ type: "spki", format: "der" }), "base64"),
  );
  return hashes.length > 0 ? [`--ignore-certificate-errors-spki-list=${hashes.join()}`] : [];
}

function launchError(path: string, headed: boolean, error: unknown): Error {
  const text = Bun.stripANSI(reasonOf(error));
  const reason = /\[err\] (.+)/.exec(text)?.[1] ?? text.split("\n")[0] ?? "";
  return environmentError(
    "browser_failed",
    `The browser ${path} did not start: ${reason.slice(0, 300)}.`,
    headed ? "A window needs a display: run this on a desktop." : "Set PDESK_BROWSER to one that works.",
  );
}
