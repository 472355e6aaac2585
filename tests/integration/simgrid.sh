#!/bin/sh
# The SimGrid example runs every job, and forecasts shorten their waits.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# shellcheck disable=SC2046
"${CC:-cc}" -Wall -Wextra -Werror -o "$scratch/scheduler" examples/simgrid/scheduler.c \
    $(pkg-config --cflags --libs qbid simgrid) -lm

for planner in easy default; do
    "$scratch/scheduler" examples/simgrid/platform.xml $planner \
        --log=root.threshold:warning >"$scratch/$planner"
    sed "s/^/$planner: /" "$scratch/$planner"
done

mean_wait() {
    awk '/^mean wait/ { print $3 }' "$scratch/$1"
}
[ "$(mean_wait default)" -lt "$(mean_wait easy)" ]
