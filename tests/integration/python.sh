#!/bin/sh
# The installed package runs the manual's programs and the script for Table 2,
# and pip builds the package from a git URL.
set -eu
source=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH

# Debian's packages are for Debian's interpreter.
python=/usr/bin/python3
PYTHONPATH=$($python "$source/examples/python/install_folder.py" "$QBID_PREFIX")
export PYTHONPATH
awk '/^```python$/ { n++; inside = 1; next } /^```$/ { inside = 0 } inside { print >("manual-" n ".py") }' \
    "$source/docs/python.md"
for program in manual-*.py; do
    $python "$program" >"$program.out"
    [ -s "$program.out" ]
done
MPLBACKEND=agg $python "$source/examples/table2.py" --seeds 1 | grep dlgm
[ -s table2.png ]

$python -m pip install --quiet --no-index --no-build-isolation --no-deps --target from-git \
    "git+file://$source#subdirectory=examples/python"
PYTHONPATH=from-git $python manual-2.py | cmp - manual-2.py.out
echo "the Python package works as installed, and as pip builds it"
