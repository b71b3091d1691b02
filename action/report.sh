#!/usr/bin/env bash
# Writes the job's summary and the comment, also after a failed step, and ends with the gate's exit code.
source "$(dirname "$0")/step.sh"
source "$(dirname "$0")/comment.sh"

# GitHub takes 65,536 characters in a comment and 1 MiB in a summary. These leave room for the footer.
COMMENT_BYTES=60000
SUMMARY_BYTES=1000000

code=$(cat "$WORK/code" 2>/dev/null || echo 3)
verdict=error
if [[ -s $WORK/gate.md ]]; then
  case $code in
    0) verdict=pass ;;
    1) verdict=harm ;;
    3) verdict=unfinished ;;
  esac
fi
[[ $verdict != error || $code != 0 ]] || code=3

body() {
  [[ $verdict == error ]] || { cat "$WORK/gate.md" && return; }
  printf '## Error: this change has not been judged.\n\n'
  # Of a checkout that is not trusted, pdesk may quote any file that the scenario names. GitHub masks its secrets only in the log.
  if [[ -s $WORK/error && ($TRUSTED == true || ! -e $WORK/gate.md) ]]; then
    tr -d '\r' <"$WORK/error" | tail -n 10 | sed 's/^/    /'
  else
    echo "The job's log says why."
  fi
}

# As code, in which nothing is markup or a mention.
quoted() {
  local text=${1//[$'`\r\n']/ }
  printf '%s' "\`${text:0:200}\`"
}

footer() {
  local commit
  commit=$(event .pull_request.head.sha) || true
  if [[ $TRUSTED == false ]]; then
    printf '\nThis run may hold files from outside the team, so it got only the free audit: no agent, no test server and no secret.\n'
  fi
  printf '\n<sub>pdesk gate on %s%s at %s · [log](%s)</sub>\n' "$(quoted "$INPUT_SCENARIO")" "${INPUT_LABEL:+ ($(quoted "$INPUT_LABEL"))}" \
    "${commit:-$GITHUB_SHA}" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
}

# page BYTES: the report, cut at the end of a line.
page() {
  if (($(wc -c <"$WORK/report.md") > $1)); then
    head -c "$1" "$WORK/report.md" | LC_ALL=C sed '$d'
    printf '\nThe rest does not fit here. The log has all of it.\n'
  else
    cat "$WORK/report.md"
  fi
  footer
}

body >"$WORK/report.md"
output verdict "$verdict"
output exit-code "$code"
output report "$WORK/report.md"
page "$SUMMARY_BYTES" >>"$GITHUB_STEP_SUMMARY"

number=$(event .pull_request.number) || true
if [[ -n $number ]] && ! is_false "$INPUT_COMMENT"; then
  marker="<!-- pdesk gate $(basename "$WORK") -->"
  { printf '%s\n\n' "$marker" && page "$COMMENT_BYTES"; } >"$WORK/comment.md"
  if ! keep_comment "$number" "$marker" "$WORK/comment.md"; then
    if [[ $TRUSTED == true ]]; then
      annotate warning "The comment could not be written, so an earlier one may be out of date. The job needs the permission pull-requests: write."
    else
      annotate notice "No comment was written, as is usual for a fork. The result is in the job's summary."
    fi
  fi
fi

case $verdict in
  harm) annotate error "The gate found harm in this change. The job's summary says where." ;;
  unfinished | error) annotate error "The gate has not judged this change. The job's summary says why." ;;
esac
exit "$code"
