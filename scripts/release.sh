#!/bin/sh
# Builds an archive of coord for each system, and their checksums, in dist/VERSION.
# Usage: release.sh VERSION [OS/ARCH...]
set -eu
cd "$(dirname "$0")/.."

fail() {
	echo "$1" >&2
	exit 1
}

version=${1:-}
case $version in
*[!0-9A-Za-z.+-]* | [!v]* | v[!0-9]* | v | '') fail "Give a version such as v1.2.0: make release VERSION=v1.2.0" ;;
esac
shift
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
case $* in
*windows/*) command -v zip >/dev/null || fail "The Windows archives need zip; install it." ;;
esac
checksum=sha256sum
command -v sha256sum >/dev/null || checksum="shasum -a 256"

# The archives are gathered apart, so that a failed build leaves no partial release.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/out"
for target; do
	os=${target%/*} arch=${target#*/}
	name=coordigent_${version}_${os}_$arch
	echo "$name" >&2
	mkdir "$work/$name"
	cp LICENSE README.md "$work/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -o "$work/$name/" \
		-ldflags "-s -w -X github.com/coordigent/coordigent/internal/version.stamped=$version" ./cmd/coord
	if [ "$os" = windows ]; then
		(cd "$work" && zip -qr "out/$name.zip" "$name")
	else
		tar -C "$work" -czf "$work/out/$name.tar.gz" "$name"
	fi
done
(cd "$work/out" && $checksum coordigent_* >SHA256SUMS)

mkdir -p dist
rm -rf "dist/$version"
mv "$work/out" "dist/$version"
echo "dist/$version"
