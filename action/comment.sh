# shellcheck shell=bash
# Keeps one comment on a pull request. Callers test these functions, which turns `set -e` off, so each failure is returned by hand.

# github METHOD URL [FLAG…]: leaves the answer in $WORK/answer. The token goes on no command line.
github() {
  curl --silent --show-error --fail --max-time 60 --output "$WORK/answer" --request "$1" --header @- \
    --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' "${@:2}" \
    <<<"Authorization: Bearer $INPUT_TOKEN"
}

answer() {
  jq --raw-output "$@" "$WORK/answer"
}

# keep_comment NUMBER MARKER FILE
keep_comment() {
  local repository=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY me own='' page=1 id

  # REST's /user refuses the token of a job.
  github POST "$GITHUB_GRAPHQL_URL" --retry 2 --data '{"query":"{ viewer { login } }"}' || return
  me=$(answer --exit-status .data.viewer.login) || return
  while :; do
    github GET "$repository/issues/$1/comments?per_page=100&page=$page" --retry 2 || return
    # shellcheck disable=SC2016 # These are jq's variables.
    own+=" $(answer --arg me "$me" --arg marker "$2" '.[] | select(.user.login == $me and (.body // "" | startswith($marker))).id')" || return
    (($(answer length) == 100)) || break
    page=$((page + 1))
  done

  github GET "$repository/pulls/$1" --retry 2 || return
  if [[ $(answer .head.sha) != "$(event .pull_request.head.sha)" ]]; then
    echo "The pull request has a newer commit, so the comment is left to that commit's run."
    return
  fi

  jq --raw-input --slurp '{body: .}' "$3" >"$WORK/comment.json" || return
  # Two first runs at once make two comments, and neither may keep an old verdict.
  for id in $own; do
    github PATCH "$repository/issues/comments/$id" --retry 2 --data-binary "@$WORK/comment.json" || return
  done
  # This is not tried again, as a request that seemed to fail may have made its comment.
  [[ $own == *[0-9]* ]] || github POST "$repository/issues/$1/comments" --data-binary "@$WORK/comment.json" || return
  output comment-url "$(answer .html_url)"
}
