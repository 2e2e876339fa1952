#!/bin/sh
# Installs the coding clients pinned in e2e/clients/pinned into .tools/clients, and
# the programs that their tests need, unless they are there.
set -eu
cd "$(dirname "$0")/.."

fail() {
	echo "$1" >&2
	exit 1
}

[ "$(uname -s)" = Linux ] || fail "The tests of the real coding clients run only on Linux."

sh scripts/need.sh git tmux ps ip unshare node npm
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
