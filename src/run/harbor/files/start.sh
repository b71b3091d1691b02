#!/bin/sh
# The sidecar: serves one arm until stop.sh. Outside a container, PDESK_ROOT stands for /.
here=$(dirname "$0")
state="${PDESK_ROOT:-}/run/pdesk"
mkdir -p "$state"

"$here/pdesk" harbor serve "$here/pdesk-task.json" --root "${PDESK_ROOT:-/}" &
sandbox=$!
echo "$sandbox" >"$state/pid"
trap 'kill "$sandbox"; wait "$sandbox"; exit' INT TERM
wait "$sandbox"
status=$?
trap - INT TERM
[ -e "$state/ready" ] || exit "$status"

# Harbor can collect the trial only from a container that is still there.
touch "$state/stopped"
exec sleep 2147483647
