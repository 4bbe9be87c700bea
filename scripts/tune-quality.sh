#!/usr/bin/env bash
# Sets tune against an exhaustive sweep of the same axes, on ten varied workloads. The two winners
# are then timed side by side in fresh rounds, because the sweep's own figure for its winner is the
# luckiest of hundreds. Exits 1 if a pick is over 5% slower, or tune took over 15% of the time.
#
#     scripts/tune-quality.sh          all ten
#     scripts/tune-quality.sh 2 7      only these
set -euo pipefail
export LC_ALL=C
tilebench=${BUILD:-$(dirname "$0")/../build}/tilebench
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

workloads=(
    "--op add --dtype f16 --shape 8x2048"
    "--op add --dtype f32 --shape 1M"
    "--op add --dtype i8 --shape 1000003"
    "--op add --dtype f32 --shape 512x512 --layout transposed"
    "--op nan_to_num --dtype bf16 --shape 256K"
    "--op nan_to_num_inplace --dtype f32 --shape 100000"
    "--op less_equal --dtype f32 --shape 512K --cache cold"
    "--op less_equal_select --dtype f16 --shape 256K"
    "--op stack --dtype f16 --shape 256x256 --inputs 4 --dim 2"
    "--op stack --dtype f32 --shape 64x1000 --inputs 8 --dim 1"
)
axes=(--policy all --tile "auto,256..256K,max" --cores "1..all,8" --buffers "2,1")

chosen=("$@")
((${#chosen[@]})) || mapfile -t chosen < <(seq ${#workloads[@]})
for n in "${chosen[@]}"; do
    if [[ ! $n =~ ^[1-9][0-9]?$ ]] || ((n > ${#workloads[@]})); then
        echo "tune-quality: '$n' is no workload; they are numbered 1 to ${#workloads[@]}" >&2
        exit 2
    fi
done

# timed OUTPUT ARGUMENT...: runs tilebench, and prints the seconds that it took.
timed() {
    local output=$1 start=$EPOCHREALTIME
    shift
    "$tilebench" "$@" >"$output" 2>"$work/log" || { cat "$work/log" >&2 && exit 2; }
    jq -n "$EPOCHREALTIME - $start"
}

definitions='
    def median: sort | .[length / 2 | floor];
    def choice: {policy, tile, cores, buffers};'

printf '%-62s %8s %8s %6s %10s\n' workload "sweep s" "tune s" share "pick/best"
for n in "${chosen[@]}"; do
    read -ra workload <<<"${workloads[n - 1]}"
    sweep_s=$(timed /dev/null sweep "${workload[@]}" "${axes[@]}" --force -o "$work/all.jsonl")
    tune_s=$(timed "$work/pick.json" tune "${workload[@]}" "${axes[@]}" --json)

    best=$(jq -sc "$definitions"'
        map(select(.recheck_samples_s)) | min_by(.recheck_samples_s | median) | choice' \
        "$work/all.jsonl")
    pick=$(jq -c "$definitions choice" "$work/pick.json")
    mapfile -t both < <(jq -nr --argjson a "$best" --argjson b "$pick" \
        '$a | keys[] | "--\(.)=\($a[.]),\($b[.])"')
    timed /dev/null sweep "${workload[@]}" "${both[@]}" --repetitions 61 --seed 2 --force \
        -o "$work/both.jsonl" >/dev/null
    ratio=$(jq -s --argjson best "$best" --argjson pick "$pick" "$definitions"'
        map(select(choice == $pick or choice == $best)) | sort_by(choice == $best)
        | [first.samples_s, last.samples_s] | transpose | map(.[0] / .[1]) | median' \
        "$work/both.jsonl")

    share=$(jq -n "$tune_s / $sweep_s")
    printf '%-62s %8.1f %8.1f %6.2f %10.3f\n' "${workload[*]}" "$sweep_s" "$tune_s" "$share" "$ratio"
    jq -n "$ratio <= 1.05 and $share <= 0.15" >>"$work/verdicts"
done

met=$(grep -c true "$work/verdicts" || true)
echo "$met of ${#chosen[@]} within 5% of the best in at most 15% of the time"
((met == ${#chosen[@]}))
