#!/bin/sh
# The scenario's reference app. It reads no docs, so it tests the task and nothing else.
set -e
mkdir -p "${PDESK_ROOT:-}/app"
cp -R "$(dirname "$0")/app/." "${PDESK_ROOT:-}/app"
