#!/bin/sh
# Grades /app in a copy of the trial's own world. After a fault of the environment it writes no reward.
here=$(dirname "$0")
exec "$here/pdesk" harbor grade "$here/pdesk-task.json" --root "${PDESK_ROOT:-/}"
