#!/bin/sh
# Runs a command with no network but its own loopback, and with its own table of
# processes, so that nothing it starts can outlive it. Where the system allows no
# such namespaces, it says so and runs the command as it is.
set -eu

PATH=$PATH:/usr/sbin:/sbin # for ip
namespaces="--net --pid --fork --kill-child --mount-proc"
[ "$(id -u)" -eq 0 ] || namespaces="--map-root-user $namespaces"

# shellcheck disable=SC2086 # a list of flags
if unshare $namespaces ip link set lo up 2>/dev/null; then
	# The shell stays, as process 1, to reap orphans.
	exec unshare $namespaces sh -c 'ip link set lo up && "$@"; exit $?' sh "$@"
fi
echo "Cannot make a network namespace with unshare and ip; going on without one." >&2
exec "$@"
