# Harbor gives up halfway through a folder at a link that leaves it, as in any virtualenv. So the app goes as one file.
root="${PDESK_ROOT:-}"
app="$root/app"
swap="$root/run/pdesk-hand-over"
masked="$root/var/tmp/pdesk-masked"
mkdir -p "$app" "$root/logs/agent" "$root/var/tmp/pdesk-app" "$root/var/tmp/pdesk-transcript" "$masked"
# Where there is an account, the sidecar masks its values first. Git's objects cannot be masked, and are not graded.
ask() { rm -rf "$swap"/*; tar -cf "$swap/plain.part" --exclude 'node_modules/*' --exclude '.git/*' -C "$root/" app logs/agent; [ $? -le 1 ] && mv "$swap/plain.part" "$swap/plain.tar"; }
answer() { waited=0; until [ -e "$swap/done" ] || [ $waited -ge 3000 ]; do sleep 0.1; waited=$((waited + 1)); done; tar -xf "$swap/masked.tar" -C "$masked"; }
if [ -d "$swap" ] && ask && answer; then app="$masked/app"; cp -R "$masked/logs/agent/." "$root/logs/agent"; fi
cp "$root"/logs/agent/trajectory*.json "$root/var/tmp/pdesk-transcript" 2>/dev/null
# The grader installs packages anew. The empty folder tells it that there were some.
tar -czf "$root/var/tmp/pdesk-app.part" --exclude 'node_modules/*' -C "$app" .
# Status 1 means that a file changed meanwhile, as the log of an app that still runs does.
[ $? -le 1 ] && mv "$root/var/tmp/pdesk-app.part" "$root/var/tmp/pdesk-app/app.tgz"
