#!/bin/sh
# Builds the examples against the installed library as a user would, outside
# the checkout, and runs them. The flags are meant to split into words.
# shellcheck disable=SC2046
set -eu
source=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

build() {
    cc -std=c11 -Wall -Wextra -Werror "$1" -o host $(pkg-config --cflags --libs qbid)
}

for name in predict bid satellite replay experiment; do
    build "$source/examples/$name.c"
    ./host >output
    [ -s output ]
done

# Each whole C program in the README and the manual.
awk '/^```c$/ { block = ""; inside = 1; next }
     inside && /^```$/ { inside = 0; if (block ~ /int main\(/) printf "%s", block >("manual-" ++n ".c") }
     inside { block = block $0 "\n" }' "$source/README.md" "$source"/docs/*.md
for program in manual-*.c; do
    build "$program"
    ./host >"$program.out"
done
[ -s manual-1.c.out ]

# The README's program again: with the static library, then through CMake.
cp manual-1.c host.c
cc host.c -o static $(pkg-config --cflags qbid) -Wl,--as-needed \
    -Wl,-Bstatic -lqbid -Wl,-Bdynamic $(pkg-config --static --libs qbid)
if ldd static | grep -E 'libqbid|libxml2'; then exit 1; fi
./static | cmp - manual-1.c.out

cp "$source/tests/integration/hosts/CMakeLists.txt" .
cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$QBID_PREFIX" >/dev/null
cmake --build cmake >/dev/null
cmake/host | cmp - manual-1.c.out
echo "the examples and the manual's programs build and run"
