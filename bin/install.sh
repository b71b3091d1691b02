#!/bin/sh
# Installs pdesk from a release:  sh install.sh [VERSION]
#
#   PDESK_INSTALL_DIR   The folder to put it in. By default ~/.local/bin.
#   PDESK_REPOSITORY    The address of the repository whose releases to use.
#
# The exit code is 2 for a wrong argument or system, 4 if there is no such release, and 3 for any other failure.
# Everything is in one pair of braces, so a shell that gets only a part of this file runs none of it.
{
  set -eu

  # `make release` writes the address here.
  published_at=''

  fail() {
    printf 'pdesk was not installed. %s\n' "$2" >&2
    exit "$1"
  }

  has() {
    command -v "$1" >/dev/null 2>&1
  }

  choose_system() {
    os=$(uname -s) processor=$(uname -m)
    case $os in
      Linux)
        os=linux
        if ldd --version 2>&1 | grep -qi musl; then
          fail 2 "There is no build for musl, as in Alpine. Use a system or an image with glibc, such as Debian."
        fi
        ;;
      Darwin)
        os=darwin
        # Under Rosetta, uname names Intel on Apple silicon.
        if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then processor=arm64; fi
        ;;
      MINGW* | MSYS* | CYGWIN*) fail 2 "On Windows, unpack pdesk-windows-x64.zip from the release, or run this in WSL." ;;
      *) fail 2 "There is no build for $os. Use Linux, macOS or Windows, or a Linux container." ;;
    esac
    case $processor in
      x86_64 | amd64) name=pdesk-$os-x64 ;;
      aarch64 | arm64) name=pdesk-$os-arm64 ;;
      *) fail 2 "There is no build for the processor $processor. Use a machine with x64 or arm64." ;;
    esac
  }

  choose_release() {
    repository=${PDESK_REPOSITORY:-$published_at}
    [ -n "$repository" ] ||
      fail 2 "This copy of the installer is not from a published release. Set PDESK_REPOSITORY to the repository's address."
    case $#:${1:-latest} in
      [01]:latest) release=${repository%/}/releases/latest/download ;;
      1:*[!0-9A-Za-z.+-]*) fail 2 "That is not a version. Give one such as 0.2.0, or none for the latest." ;;
      1:[0-9]* | 1:v[0-9]*) release=${repository%/}/releases/download/v${1#v} ;;
      *) fail 2 "The only argument is a version, such as 0.2.0. PDESK_INSTALL_DIR chooses the folder." ;;
    esac
  }

  # Saves a file of the release in $work. It is false if there is no such file.
  download() {
    status=$(curl --silent --show-error --location --proto-redir "=https,${release%%:*}" --retry 3 \
      --connect-timeout 30 --speed-limit 1000 --speed-time 60 \
      --output "$work/$1" --write-out '%{http_code}' --url "$release/$1") || status=none
    case $status in
      200) ;;
      404) return 1 ;;
      *) fail 3 "$release/$1 could not be downloaded (status: $status). Check the network, and try again." ;;
    esac
  }

  check() {
    expected=$(awk -v name="$1" '{ sub(/\r$/, "") } $2 == name { print $1 }' "$work/SHA256SUMS")
    [ -n "$expected" ] || fail 3 "SHA256SUMS has no line for $1, so it cannot be checked. Try another version."
    download "$1" || fail 3 "The release has no $1. Try another version."
    actual=$(if has sha256sum; then sha256sum; else shasum -a 256; fi <"$work/$1")
    [ "${actual%% *}" = "$expected" ] ||
      fail 3 "$1 does not match its checksum, so it was not unpacked. Try again, and report it if it stays so."
  }

  say_how_to_run() {
    found=$(command -v pdesk || true)
    if [ -n "$found" ] && [ "$(cd "$(dirname "$found")" && pwd -P)" = "$(cd "$folder" && pwd -P)" ]; then
      echo "To see it work, run: pdesk demo"
      return
    fi
    case :$PATH: in
      *:"$folder":* | *:"$folder"/:*) printf '%s comes before it on your PATH. Remove that one, or add' "$found" ;;
      *) printf '%s is not on your PATH. Add' "$folder" ;;
    esac
    quoted=$(printf '%s' "$folder" | sed "s/'/'\\\\''/g")
    printf " this line to your shell's profile:\n  export PATH='%s':\"\$PATH\"\n" "$quoted"
  }

  choose_system
  choose_release "$@"
  for program in curl tar gzip awk; do
    has "$program" || fail 3 "The installer needs $program. Install it, and try again."
  done
  has sha256sum || has shasum || fail 3 "The installer needs sha256sum or shasum. Install one, and try again."

  [ -n "${PDESK_INSTALL_DIR:-${HOME:-}}" ] || fail 2 "HOME is not set. Set PDESK_INSTALL_DIR to a folder."
  folder=${PDESK_INSTALL_DIR:-$HOME/.local/bin}
  case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
  [ ! -d "$folder/pdesk" ] || fail 3 "$folder/pdesk is a folder. Move it, or set PDESK_INSTALL_DIR."
  # On the same disk as the target, so that one rename replaces an older pdesk, even a running one.
  work=$(mkdir -p "$folder" && mktemp -d "$folder/.pdesk-XXXXXX") ||
    fail 3 "$folder cannot be written to. Set PDESK_INSTALL_DIR to a folder of your own."
  trap 'rm -rf "$work"' EXIT
  trap 'exit 3' HUP INT TERM

  printf 'Downloading %s\n' "$release/$name.tar.gz"
  download SHA256SUMS || fail 4 "There is no such release. See ${repository%/}/releases for the versions."
  check "$name.tar.gz"
  { tar -xzOf - "$name/pdesk" <"$work/$name.tar.gz" >"$work/pdesk" && chmod 755 "$work/pdesk"; } ||
    fail 3 "$name.tar.gz could not be unpacked. Check that $folder has room."
  version=$("$work/pdesk" --version </dev/null) ||
    fail 3 "It does not start on this machine. It needs glibc 2.17 or macOS 13, and a folder that may hold programs."
  mv -f "$work/pdesk" "$folder/pdesk" || fail 3 "$folder/pdesk cannot be replaced. Set PDESK_INSTALL_DIR to a folder of your own."
  printf 'Installed pdesk %s as %s\n' "$version" "$folder/pdesk"
  say_how_to_run
}
