#!/bin/sh
# On Linux, pdesk confines trials with bubblewrap. Without it the tests run unconfined, and skip those of confinement.
[ "$(uname)" = Linux ] && ! command -v bwrap >/dev/null || exit 0
as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

if command -v apt-get >/dev/null; then
  as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap
elif command -v dnf >/dev/null; then
  as_root dnf install -y -q bubblewrap
fi
command -v bwrap >/dev/null || echo "Bubblewrap could not be installed, so the tests of confinement will be skipped." >&2
