#!/bin/sh
# Usage: need.sh PROGRAM...
# Installs those of the programs that are not on PATH, with the system's package manager.
set -eu

have() { command -v "$1" >/dev/null 2>&1; }

fail() {
	echo "$1; install $program yourself, or run \`go test ./...\`, which skips the tests that need it." >&2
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

found() {
	case $program in
	chromium) have chromium || have chromium-browser || have google-chrome || [ -d "/Applications/Google Chrome.app" ] ;;
	*) have "$program" ;;
	esac
}

package() {
	case $manager:$program in
	dnf:redis-server) echo /usr/bin/redis-server ;; # by path: Fedora's is Valkey
	apt-get:redis-server) echo redis-server ;;
	*:redis-server) echo redis ;;
	apt-get:ps | apk:ps) echo procps ;;
	*:ps) echo procps-ng ;;
	dnf:ip) echo iproute ;;
	*:ip) echo iproute2 ;;
	*:unshare) echo util-linux ;;
	brew:node) echo node ;;
	*:node) echo nodejs ;;
	brew:chromium) echo google-chrome ;;
	*) echo "$program" ;;
	esac
}

install() {
	case $manager in
	apt-get)
		# One broken source fails the update, and need not fail the install.
		[ -n "${updated-}" ] || as_root apt-get update || true
		updated=yes
		as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$1"
		;;
	dnf) as_root dnf install -y "$1" ;;
	apk) as_root apk add "$1" ;;
	pacman) as_root pacman -S --needed --noconfirm "$1" ;;
	brew) brew install "$1" ;;
	*) fail "There is none of apt-get, dnf, apk, pacman and brew" ;;
	esac
}

for manager in apt-get dnf apk pacman brew none; do
	have "$manager" && break
done
PATH=$PATH:/usr/sbin:/sbin # for ip
for program; do
	found && continue
	echo "$program is not on PATH, and the tests need it. Installing it with $manager."
	[ "$program" != redis-server ] || echo "The tests start their own servers; the package may also start a Redis service."
	install "$(package)" || fail "$manager failed"
	found || fail "$manager finished, but $program is still not on PATH"
done
