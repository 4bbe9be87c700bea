#!/usr/bin/env bash
# Measures the time and peak memory of the commands that read a run file, on 10,000 and 100,000
# points. Fails unless each takes under 10 s on the first, and at most 12 times as much on the second.
#
#     scripts/reading-speed.sh [compare|compare-two|export|report]...
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
install_packages jq time
tilebench=${BUILD:-build}/tilebench
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A real sweep of 1000 points, repeated under other shapes.
"$tilebench" sweep --op add,less_equal --dtype f16,f32 --shape 16K,32K --cores 1,2,4,8,16 \
    --policy even,ceil,balanced,cyclic,dynamic --tile 256..4K --repetitions 15 --min-time 20us \
    -o "$work/seed.jsonl" >/dev/null 2>&1
for copies in 10 100; do
    jq -cs --argjson copies $copies '.[0], (range($copies) as $i | .[1:][] |
        .shape[0] += 64 * $i | .batch += 8 * $i)' "$work/seed.jsonl" >"$work/$copies.jsonl"
done

# Prints seconds and peak KiB.
measure() {
    local run=$work/$2.jsonl arguments
    case $1 in
    compare-two) arguments=(compare "$run" "$run") ;;
    report) arguments=(report "$run" -o "$work/report-$2") ;;
    *) arguments=("$1" "$run") ;;
    esac
    command time -f '%e %M' -o "$work/time" "$tilebench" "${arguments[@]}" >/dev/null &&
        cat "$work/time"
}

(($#)) || set -- compare compare-two export report
status=0
printf '%-12s %20s %20s %16s\n' command '10,000 points' '100,000 points' growth
for name; do
    small=$(measure "$name" 10)
    large=$(measure "$name" 100)
    awk '{ met = $2 < 10 && $4 <= 12 * $2 && $5 <= 12 * $3
           printf "%-12s %7.2f s %6.0f MiB %7.2f s %6.0f MiB %7.1fx %6.1fx  %s\n", $1, $2, $3 / 1024,
               $4, $5 / 1024, $4 / $2, $5 / $3, met ? "ok" : "MISSED"
           exit !met }' <<<"$name $small $large" || status=1
done
exit $status
