#!/usr/bin/env bash
# Finds the commit that the change is made to, and fetches what the checkout lacks of it.
source "$(dirname "$0")/step.sh"

cd -- "$INPUT_SCENARIO"
ignore_committed_repositories
export GIT_TERMINAL_PROMPT=0
if [[ -n $INPUT_TOKEN ]]; then
  # The empty value drops a header that actions/checkout left, as GitHub refuses two.
  git_setting "http.$GITHUB_SERVER_URL/.extraheader" ""
  git_setting "http.$GITHUB_SERVER_URL/.extraheader" \
    "Authorization: Basic $(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')"
fi

commit_of() {
  git rev-parse --verify --quiet --end-of-options "$1^{commit}"
}

is_shallow() {
  [[ $(git rev-parse --is-shallow-repository) == true ]]
}

# parent N: read from the commit itself, since a shallow clone has no HEAD^.
parent() {
  git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | sed -n "$1p"
}

# fetch FLAG REF…
fetch() {
  git fetch --quiet --no-tags --no-recurse-submodules "$1" --end-of-options origin "${@:2}" ||
    fail 3 "The base $ref could not be fetched. See that it exists, and that the token may read the repository's contents."
}

checkout=$(commit_of HEAD) || fail 2 "$INPUT_SCENARIO is not in a git checkout. Run actions/checkout first."
proposed=$(event .pull_request.head.sha)
# By default pull_request_target checks out the base, in which the gate would find no change, and pass.
if [[ -n $proposed && $(parent 2) != "$proposed" ]] && ! git merge-base --is-ancestor "$proposed" HEAD 2>/dev/null; then
  fail 2 "The checkout does not hold this pull request's last commit, so there is no change to judge. Use the pull_request event, and actions/checkout with no ref."
fi

default_branch=refs/heads/$(event .repository.default_branch)
# Whether the checkout was made from this very commit, and not from one that it has since left behind.
is_start=true
if [[ -n $INPUT_BASE ]]; then
  ref=$INPUT_BASE is_start=false
elif [[ -n $proposed && $(parent 2) == "$proposed" ]]; then
  # GitHub's merge may be on a later commit than the event names.
  ref=$(parent 1)
elif [[ -n $proposed ]]; then
  ref=$(event .pull_request.base.sha) is_start=false
elif [[ $GITHUB_EVENT_NAME == merge_group ]]; then
  ref=$(event .merge_group.base_sha)
elif [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF == "$default_branch" && $(event .before) == *[!0]* ]]; then
  ref=$(event .before)
elif [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF != "$default_branch" ]]; then
  ref=$default_branch is_start=false
else
  fail 2 "This $GITHUB_EVENT_NAME event has no base to compare with. Name one in the input base."
fi

if ! base=$(commit_of "$ref"); then
  # A colon or a sign would make it a refspec, which writes to the checkout.
  if [[ $ref == [+-]* ]] || ! git check-ref-format --allow-onelevel "x/$ref"; then
    fail 2 "The checkout has no commit \"$ref\", and that is no name to fetch."
  fi
  if is_shallow; then fetch --depth=1 "${ref#origin/}"; else fetch --quiet "${ref#origin/}"; fi
  base=$(commit_of FETCH_HEAD)
fi
# Without their history, later work on the base would be taken for this change's.
if [[ $is_start == false ]] && is_shallow && ! git merge-base "$base" HEAD >/dev/null; then
  fetch --unshallow "$base" "$checkout"
fi
output commit "$base"
