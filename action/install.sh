#!/usr/bin/env bash
# Puts the action's own version of pdesk on the PATH: the binary of its release, or else one built from its files.
source "$(dirname "$0")/step.sh"

folder=$RUNNER_TEMP/pdesk-bin
tag=v$(jq --raw-output .version "$GITHUB_ACTION_PATH/package.json")
case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) binary=pdesk-linux-x64 ;;
  Linux-ARM64) binary=pdesk-linux-arm64 ;;
  macOS-X64) binary=pdesk-darwin-x64 ;;
  macOS-ARM64) binary=pdesk-darwin-arm64 ;;
  *) fail 2 "pdesk does not run on $RUNNER_OS with $RUNNER_ARCH." ;;
esac

# Saves a file of the release in $WORK. It is false if there is no such file.
download() {
  local status
  status=$(curl --silent --show-error --location --retry 3 --max-time 300 --output "$WORK/$1" --write-out '%{http_code}' \
    "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$tag/$1") || status=none
  [[ $status == 200 || $status == 404 ]] || fail 3 "$1 of pdesk $tag could not be downloaded (status: $status). Run the job again."
  [[ $status == 200 ]]
}

if [[ $ACTION_REF == "$tag" ]] && download SHA256SUMS; then
  download "$binary" || fail 3 "The release $tag of pdesk has no $binary."
  made=$WORK/$binary
  grep --quiet --line-regexp --fixed-strings "$(sha256 <"$made")  $binary" "$WORK/SHA256SUMS" ||
    fail 3 "$binary of pdesk $tag does not match its checksum, so it was not run."
else
  echo "This version of the action is no release, so pdesk is built from it."
  make --directory "$GITHUB_ACTION_PATH" build ||
    fail 3 "pdesk could not be built, which takes make, Node.js and npm. The tag of a release needs none of them."
  made=$GITHUB_ACTION_PATH/dist/pdesk
fi
mkdir -p "$folder"
chmod +x "$made"
mv -f "$made" "$folder/pdesk"
echo "$folder" >>"$GITHUB_PATH"
