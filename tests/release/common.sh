# shellcheck shell=sh
# What the release checks share. They run from the top of the checkout.
set -eu
unset MAKEFLAGS MAKELEVEL
out=build/release
mkdir -p $out

# Usage: debian_root MMDEBSTRAP_OPTION...
# Makes a minimal Debian root of this machine's release for its hooks to run in.
debian_root() {
    # shellcheck source=/dev/null
    mmdebstrap --variant=apt --format=null "$@" "$(. /etc/os-release && echo "$VERSION_CODENAME")"
}

# Leaves the library and every test built in $out/plain.
build_plain() {
    pkgconfig/configure $out/plain -Dtests=enabled
    ninja -C $out/plain >/dev/null
}
