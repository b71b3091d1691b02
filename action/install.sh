#!/usr/bin/env bash
# Puts the action's own version of pdesk on the PATH: the binary of its release, or else one built from its files.
source "$(dirname "$0")/step.sh"

[[ $RUNNER_OS == Linux || $RUNNER_OS == macOS ]] || fail 2 "The action does not run on $RUNNER_OS."

folder=$RUNNER_TEMP/pdesk-bin
tag=v$(jq --raw-output .version "$GITHUB_ACTION_PATH/package.json")
no_release=4

code=$no_release
if [[ $ACTION_REF == "$tag" ]]; then
  code=0
  PDESK_REPOSITORY=$GITHUB_SERVER_URL/$ACTION_REPOSITORY PDESK_INSTALL_DIR=$folder PATH=$folder:$PATH \
    sh "$GITHUB_ACTION_PATH/bin/install.sh" "$tag" 2>"$WORK/installer" || code=$?
fi
if [[ $code == "$no_release" ]]; then
  echo "This version of the action is no release, so pdesk is built from it."
  make --directory "$GITHUB_ACTION_PATH" build ||
    fail 3 "pdesk could not be built, which takes make, Node.js and npm. The tag of a release needs none of them."
  mkdir -p "$folder"
  chmod +x "$GITHUB_ACTION_PATH/dist/pdesk"
  mv -f "$GITHUB_ACTION_PATH/dist/pdesk" "$folder/pdesk"
elif [[ $code != 0 ]]; then
  fail "$((code == 2 ? 2 : 3))" "$(cat "$WORK/installer")"
fi
echo "$folder" >>"$GITHUB_PATH"
