#!/usr/bin/env bash
# Runs the gate, and succeeds whatever its verdict. report.sh ends with its exit code.

# The shell is replaced too, so that no process of this step still holds a secret.
if [[ $TRUSTED != true && ${1:-} != --emptied ]]; then
  mkdir "$WORK/home" && exec env -i PATH="$PATH" HOME="$WORK/home" TMPDIR="$RUNNER_TEMP" WORK="$WORK" TRUSTED=false \
    BASE_COMMIT="$BASE_COMMIT" INPUT_SCENARIO="$INPUT_SCENARIO" "$BASH" "$0" --emptied
  exit 3
fi
source "$(dirname "$0")/step.sh"

# flag NAME VALUE: in one word, so that no value is taken for a flag.
flag() {
  if [[ -n $2 ]]; then words+=("--$1=$2"); fi
}

flag_for_each_line() {
  local line
  while read -r line; do flag "$1" "${line%$'\r'}"; done <<<"$2"
}

# The gate reuses nothing past its limit, and each saved cache starts from the last.
delete_stale_attempts() {
  local folder days
  days=$(jq --exit-status .days "$GITHUB_ACTION_PATH/src/run/change/reuse-limit.json")
  for folder in "$ATTEMPTS"/*; do
    if [[ -d $folder ]] && ! jq -e --argjson days "$days" 'now - .createdAt / 1000 < $days * 86400' "$folder/experiment.json" >/dev/null 2>&1; then
      chmod -R u+rwX "$folder" && rm -rf "$folder"
    fi
  done
}

digest_of_attempts() {
  if [[ -n ${ATTEMPTS:-} ]]; then cat "$ATTEMPTS"/*/attempts.jsonl 2>/dev/null || true; fi | sha256
}

scenario=$INPUT_SCENARIO
[[ $scenario == /* ]] || scenario=$PWD/$scenario
words=(gate "$scenario" "--base=$BASE_COMMIT" --markdown)
if [[ $TRUSTED != true ]]; then
  words+=(--no-send)
  ignore_committed_repositories
  # npm would read the checkout's .npmrc there.
  cd "$HOME"
elif is_false "$INPUT_SEND"; then
  words+=(--no-send)
fi
if [[ -n ${ATTEMPTS:-} ]]; then
  mkdir -p "$ATTEMPTS"
  delete_stale_attempts
  flag out "$ATTEMPTS"
  flag agent "$INPUT_AGENT"
  flag model "$INPUT_MODEL"
  flag arm "$INPUT_ARM"
  flag budget "$INPUT_BUDGET"
  flag price "$INPUT_PRICE"
  flag jobs "$INPUT_JOBS"
  flag timeout "$INPUT_TIMEOUT"
  flag_for_each_line env "$INPUT_ENV"
  flag_for_each_line allow "$INPUT_ALLOW"
  flag_for_each_line results "$INPUT_RESULTS"
fi

kept=$(digest_of_attempts)
mkfifo "$WORK/stderr"
tee "$WORK/error" <"$WORK/stderr" &
pdesk "${words[@]}" >"$WORK/gate.md" 2>"$WORK/stderr" &
gate=$!
# A cancelled job signals only this shell, and pdesk has accounts to tear down.
trap 'kill "$gate"' INT TERM
code=0
wait "$gate" || code=$?
wait
cat "$WORK/gate.md"
echo "$code" >"$WORK/code"

# A pdesk that was killed has not masked the files of its last trials.
if [[ $code -le 3 && $(digest_of_attempts) != "$kept" ]]; then
  output save true
fi
