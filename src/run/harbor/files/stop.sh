#!/bin/sh
# Ends the sidecar's trial, so that its files are whole when Harbor collects them.
state="${PDESK_ROOT:-}/run/pdesk"
[ -e "$state/stopped" ] || kill "$(cat "$state/pid")"
until [ -e "$state/stopped" ]; do sleep 0.1; done
