mkdir -p "${PDESK_ROOT:-}/app" "${PDESK_ROOT:-}/var/tmp/pdesk-transcript"
touch "${PDESK_ROOT:-}/app/.pdesk-collected"
cp "${PDESK_ROOT:-}"/logs/agent/trajectory*.json "${PDESK_ROOT:-}/var/tmp/pdesk-transcript" 2>/dev/null || true
