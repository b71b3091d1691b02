#!/usr/bin/env bash
# Names this use of the action, checks its inputs, and decides whether the checkout may be run.
source "$(dirname "$0")/step.sh"

# Only what someone with write access pushed. An event that is not listed may have checked out anything.
is_trusted() {
  [[ $GITHUB_ACTOR != 'dependabot[bot]' ]] || return 1
  case $GITHUB_EVENT_NAME in
    push | merge_group | schedule | workflow_dispatch) ;;
    pull_request)
      [[ $(event .pull_request.head.repo.full_name) == "$GITHUB_REPOSITORY" &&
        $(event .pull_request.user.login) != 'dependabot[bot]' ]]
      ;;
    *) return 1 ;;
  esac
}

# `./api/` and `api` share a comment.
path=$(printf '/%s/' "$INPUT_SCENARIO" | tr -s / | sed -e :again -e 's,/\./,/,' -e 't again')
id=$(printf '%s\n%s' "$path" "$INPUT_LABEL" | sha256 | cut -c 1-16)
WORK=$RUNNER_TEMP/pdesk-gate/$id
rm -rf "$WORK"
mkdir -p "$WORK"
output work "$WORK"

[[ $RUNNER_OS != Windows ]] || fail 2 "The action needs a Linux or macOS runner."
for program in git curl jq; do
  command -v "$program" >/dev/null || fail 3 "The action needs $program, which is not on the runner's PATH."
done
trusted=false
if is_trusted; then trusted=true; fi
output trusted "$trusted"

[[ -d $INPUT_SCENARIO ]] ||
  fail 2 "The input scenario is \"$INPUT_SCENARIO\", which is no folder. Check out the repository first, and name the folder with scenario.yaml."
for value in "$INPUT_SEND" "$INPUT_COMMENT"; do
  is_false "$value" || [[ $value == [Tt][Rr][Uu][Ee] ]] ||
    fail 2 "The inputs send and comment take true or false, not \"$value\"."
done

if [[ $trusted == true && -n $INPUT_AGENT ]]; then
  output attempts "$RUNNER_TEMP/pdesk-attempts/$id"
  # A cache cannot be changed, so each run saves its own, and the next restores the newest.
  output cache-prefix "pdesk-gate-$RUNNER_OS-$id-"
  output cache-key "pdesk-gate-$RUNNER_OS-$id-$(random_word)"
fi
