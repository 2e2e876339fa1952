#!/bin/sh
# Installs the coding clients pinned in e2e/clients/pinned into .tools/clients, and
# the programs that their tests need, unless they are there.
set -eu
cd "$(dirname "$0")/.."

have() { command -v "$1" >/dev/null 2>&1; }

fail() {
	echo "$1" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

[ "$(uname -s)" = Linux ] || fail "The tests of the real coding clients run only on Linux."

PATH=$PATH:/usr/sbin:/sbin # for ip
missing=
for need in git:git tmux:tmux ps:procps ip:iproute2 unshare:util-linux node:nodejs npm:npm; do
	have "${need%:*}" || missing="$missing ${need#*:}"
done
if [ -n "$missing" ]; then
	have apt-get || fail "The tests need these packages; install them and try again:$missing"
	echo "Installing what the tests need with apt-get:$missing"
	# One broken source fails the update, and need not fail the install.
	as_root apt-get update || true
	# shellcheck disable=SC2086 # a list of packages
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi
[ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ] || fail "Gemini CLI needs Node.js 20 or later; this is $(node --version)."

pinned=e2e/clients/pinned
target=.tools/clients
cmp -s $pinned/package-lock.json $target/installed && exit 0

echo "Installing Claude Code, Codex and Gemini CLI into $target with npm (about 800 MB)."
echo "They are for the tests alone: no client that you use is run or changed."
mkdir -p $target
rm -f $target/installed
cp $pinned/package.json $pinned/package-lock.json $target
(cd $target && npm ci --ignore-scripts --no-audit --no-fund)
cp $pinned/package-lock.json $target/installed
