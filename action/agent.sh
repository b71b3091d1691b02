#!/usr/bin/env bash
# Installs what the runner lacks of confinement and of a built-in agent. The gate tries both before it relies on them.
source "$(dirname "$0")/step.sh"

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo -n "$@"; fi
}

# need PROGRAM PACKAGE
need() {
  command -v "$1" >/dev/null && return
  if [[ $RUNNER_OS == macOS ]]; then
    brew install "$2"
  else
    as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2"
  fi || fail 3 "$2 could not be installed. Install it in an earlier step, or on the runner."
}

if [[ $RUNNER_OS == Linux ]]; then
  need bwrap bubblewrap
  limit=kernel.apparmor_restrict_unprivileged_userns
  # The setting is the whole machine's, so it is changed only on one that is thrown away.
  if [[ ${RUNNER_ENVIRONMENT:-} == github-hosted && $(sysctl -n "$limit" 2>/dev/null) == 1 ]]; then
    as_root sysctl -w "$limit=0" || fail 3 "AppArmor's limit on user namespaces could not be lifted, so no agent can be confined."
  fi
fi

case $INPUT_AGENT in
  claude) package=@anthropic-ai/claude-code ;;
  codex) package=@openai/codex ;;
  copilot) package=@github/copilot ;;
  gemini) package=@google/gemini-cli ;;
  opencode) package=opencode-ai && need rg ripgrep ;;
  *) exit 0 ;;
esac
command -v "$INPUT_AGENT" >/dev/null && exit

# The version that pdesk is tested with. With the latest, each update would make the cached attempts useless.
version=$(jq --raw-output --arg name "$package" '.dependencies[$name]' "$GITHUB_ACTION_PATH/test/peers/package.json")
prefix=$RUNNER_TEMP/pdesk-agents
npm install --global --prefix "$prefix" --no-audit --no-fund --loglevel=error "$package@$version" ||
  fail 3 "npm could not install $package@$version. Install $INPUT_AGENT in an earlier step."
echo "$prefix/bin" >>"$GITHUB_PATH"
