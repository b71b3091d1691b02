#!/bin/sh
# The tests drive a real browser. This installs one only where pdesk finds none.
set -u
cd "$(dirname "$0")/.." || exit

found() {
  bun -e 'import { findBrowser } from "./src/grade/browser/find-browser.ts"; process.exit(findBrowser({ headed: true }) ? 0 : 1)'
}
as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

found && exit
if [ -n "${PDESK_BROWSER:-}" ]; then
  echo "PDESK_BROWSER names $PDESK_BROWSER, which is not a program." >&2
  exit 1
fi
# Ubuntu's package of that name only points to a snap, which a container cannot run.
if command -v apt-get >/dev/null && ! grep -qis ubuntu /etc/os-release; then
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      chromium chromium-headless-shell fonts-dejavu-core
  found && exit
fi
libraries=
if command -v apt-get >/dev/null && as_root true 2>/dev/null; then libraries=--with-deps; fi
bun run --bun playwright-core install --no-shell $libraries chromium
found && exit
echo "No Chrome or Chromium could be installed. Install one, or set PDESK_BROWSER to its path." >&2
exit 1
