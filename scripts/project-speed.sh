#!/usr/bin/env bash
# Times what a user of --ascendc waits for, on the project that `tilebench new ascendc` writes, and
# sets its Add against the built-in staged add. `make ascendc-speed` has the checked kernel's cost.
set -euo pipefail
tilebench=$(realpath "${TILEBENCH:-$(dirname "$0")/../build/tilebench}")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
export TILEBENCH_CACHE=$folder/cache
"$tilebench" new ascendc AddCustom >/dev/null

# timed TITLE COMMAND ARGUMENT...
timed() {
    local TIMEFORMAT="$1: %2R s"
    time "$tilebench" "$2" --ascendc AddCustom "${@:3}" &>log || { cat log && exit 1; }
}

timed 'first build, and one plan' plan --dtype f16 --shape 8x2048
timed 'the same from the cache' plan --dtype f16 --shape 8x2048
rm -r cache
timed 'check of both dtypes at all sizes, with its builds' check --expect 'x + y'
rm -r cache
timed 'the same against its spec' check
timed 'tune of 14 settings in both dtypes, with its builds' tune --shape 8x2048 --estimate \
    --set BUFFER_NUM=1,2 --set TILE_NUM=1..64

# The kernel is in the cache by now.
start=$EPOCHREALTIME
"$tilebench" check --ascendc AddCustom --expect 'x + y' --dtype f16 --shape "$(seq -s, 100 331 100000)" |
    awk -v start="$start" '/checked runs/ { runs = $7 }
        END { "date +%s.%N" | getline end; printf "check of 302 shapes: %d checked runs a second\n", runs / (end - start) }'

# Both on the chip's 48 cores and its UB, with a thread for each of this host's.
"$tilebench" sweep --ascendc AddCustom --op add_custom,add --dtype f32 --shape 1M,16M \
    --set TILE_NUM=1 -o run.jsonl &>/dev/null
jq -rs 'map(select(.status == "ok")) | group_by(.shape)[] | (map({(.op): .gbps}) | add) as $gbps |
    "unchecked Add of \(.[0].shape[0]) f32: \(100 * $gbps.add_custom / $gbps.add | round)% of the staged add"' run.jsonl
