# shellcheck shell=bash
# What every step starts with. The steps leave each other three files in $WORK: `code`, `gate.md` and `error`.
# They must run in the Bash 3.2 of macOS.
set -euo pipefail

random_word() {
  od -An -N16 -tx1 /dev/urandom | tr -d ' \n'
}

# The runner obeys commands in whatever a step prints, so they are off until it ends. Only one stream keeps its order.
exec 2>&1
resume=$(random_word)
annotation=
echo "::stop-commands::$resume"
trap 'printf "\n::%s::\n%s\n" "$resume" "$annotation"' EXIT

# annotate LEVEL TEXT: shown on the run's page. The text must be the action's own.
annotate() {
  annotation+="::$1 title=pdesk::$2"$'\n'
}

# fail CODE TEXT: ends the step, and leaves the report its reason.
fail() {
  echo "$1" >"$WORK/code"
  printf '%s\n' "$2" | tee "$WORK/error"
  exit "$1"
}

output() {
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# event PATH: a value of the event, or nothing.
event() {
  jq --raw-output "$1 // empty" "$GITHUB_EVENT_PATH"
}

is_false() {
  [[ $1 == [Ff][Aa][Ll][Ss][Ee] ]]
}

# Of stdin.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

# git_setting KEY VALUE: for this step's programs alone, and on no command line.
git_setting() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

# A commit can hold a folder that git takes for a repository, whose settings would name programs to run.
ignore_committed_repositories() {
  git_setting safe.bareRepository explicit
}
