#!/bin/bash
# The installed man pages and the shell completion.
set -euo pipefail

render() {
    MANPATH="$QBID_PREFIX/share/man" MANWIDTH=100 LC_ALL=C.UTF-8 man --warnings "$@" 2>&1
}
for page in "$QBID_PREFIX"/share/man/man3/{libqbid,qbid-*}.3 "$QBID_PREFIX"/share/man/man1/qbid.1; do
    if render -l "$page" | grep -E '^troff:|@param|@return|@p '; then exit 1; fi
done
[[ $(render qbid) == *"qbid jsdl match"* ]]
[[ $(render qbid_profiler_submit) == *"qbid_status_t qbid_profiler_submit ("* ]]
[[ $(render libqbid) == *"owns the event loop"* ]]
for page in $(render libqbid | grep -oE "qbid-[a-z]+"); do render -w "$page" >/dev/null; done

# shellcheck source=examples/qbid/completion.bash
. "$QBID_PREFIX/share/bash-completion/completions/qbid"
completes() {
    COMP_WORDS=("${@:2}")
    COMP_CWORD=$(($# - 2))
    _qbid qbid
    [ "${COMPREPLY[*]}" = "$1" ]
}
completes replay qbid rep
completes match qbid jsdl ma
completes --requested-only qbid profile log.swf --requested-o
tests/tools/check-links "$QBID_PREFIX/share/doc/qbid"
echo "the man pages render, and completion works"
