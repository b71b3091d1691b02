#!/bin/sh
# Prints the path of a Python that Harbor runs on. Where the machine has none, it installs one into the folder $1.
set -u
folder="$PWD/$1"

try() {
  for python in "$@"; do
    "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null && echo "$python" && exit
  done
}

try python3 python3.12 python3.13 python3.14 "$folder/bin/python3" "$folder"/cpython-*/bin/python3
if command -v pyenv >/dev/null; then try "$(pyenv root)"/versions/3.*/bin/python3; fi
if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge python=3.12 >&2
  try "$folder/bin/python3"
fi
python3 -m venv "$folder-uv" &&
  "$folder-uv/bin/pip" install --quiet --disable-pip-version-check uv >&2 &&
  "$folder-uv/bin/uv" python install --no-bin --install-dir "$folder" 3.12 >&2
try "$folder"/cpython-*/bin/python3
echo "Harbor needs Python 3.12 or later. None was found, and none could be installed." >&2
exit 1
