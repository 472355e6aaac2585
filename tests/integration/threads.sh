#!/bin/sh
# Runs the threads example under ThreadSanitizer, with the library built for it.
set -eu
build=${BUILD:-build}/threads

pkgconfig/configure "$build" -Db_sanitize=thread -Db_lundef=false -Doptimization=1 \
    -Ddebug=false -Ddefault_library=static -Dtests=disabled -Dcommand=disabled
meson compile -C "$build" threads >"$build/compile.log" || { cat "$build/compile.log"; exit 1; }

# The sanitizer cannot cope with the widest randomisation of addresses.
plainly="setarch $(uname -m) --addr-no-randomize"
$plainly true 2>/dev/null || plainly=
TSAN_OPTIONS=halt_on_error=1 $plainly "$build/examples/threads"
