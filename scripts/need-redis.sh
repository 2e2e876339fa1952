#!/bin/sh
# Installs redis-server with the system's package manager, unless it is on PATH.
set -eu

have() { command -v "$1" >/dev/null 2>&1; }

fail() {
	echo "$1; install redis-server yourself, or run \`go test ./...\`, which skips the Redis tests." >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then
		"$@"
	elif have sudo; then
		sudo "$@"
	else
		fail "Installing needs root, and there is no sudo"
	fi
}

install_with() {
	case $1 in
	apt-get)
		# One broken source fails the update, and need not fail the install.
		as_root apt-get update || true
		as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends redis-server
		;;
	dnf) as_root dnf install -y /usr/bin/redis-server ;; # by path: Fedora's is Valkey
	apk) as_root apk add redis ;;
	pacman) as_root pacman -S --needed --noconfirm redis ;;
	brew) brew install redis ;;
	esac
}

have redis-server && exit 0

for manager in apt-get dnf apk pacman brew; do
	have "$manager" || continue
	echo "redis-server is not on PATH, and the tests need it. Installing it with $manager."
	echo "The tests start their own servers; the package may also start a Redis service."
	install_with "$manager" || fail "$manager failed"
	have redis-server || fail "$manager finished, but redis-server is still not on PATH"
	exit 0
done
fail "redis-server is not on PATH, and none of apt-get, dnf, apk, pacman and brew is"
