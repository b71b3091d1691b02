# Harbor gives up halfway through a folder at a link that leaves it, as in any virtualenv. So the app goes as one file.
root="${PDESK_ROOT:-}"
mkdir -p "$root/app" "$root/var/tmp/pdesk-app" "$root/var/tmp/pdesk-transcript"
cp "$root"/logs/agent/trajectory*.json "$root/var/tmp/pdesk-transcript" 2>/dev/null
# The grader installs packages anew. The empty folder tells it that there were some.
tar -czf "$root/var/tmp/pdesk-app.part" --exclude 'node_modules/*' -C "$root/app" .
# Status 1 means that a file changed meanwhile, as the log of an app that still runs does.
[ $? -le 1 ] && mv "$root/var/tmp/pdesk-app.part" "$root/var/tmp/pdesk-app/app.tgz"
