#!/usr/bin/env bash
# Measures how often `compare` is wrong, on real timings with the sweep's default rounds. The
# slowdowns are real too: verdicts/handicap.c draws out every call of one policy.
#
#     scripts/verdict-quality.sh [TRIALS [SWEEP FLAG...]]
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
install_packages jq
trials=${1:-6}
shift $(($# > 0))
[[ $trials =~ ^[1-9][0-9]*$ ]] || { echo "TRIALS '$trials' is not a number from 1" >&2 && exit 2; }
tilebench=${BUILD:-build}/verdicts/tilebench
make -s "$tilebench"
work=${KEEP:-$(mktemp -d)}
[[ -n ${KEEP:-} ]] || trap 'rm -rf "$work"' EXIT

# sweep NAME PERCENT POLICIES [FLAG...]. On these shapes, ceil and balanced make the same plan.
sweep() {
    HANDICAP_POLICY=balanced HANDICAP_PERCENT=$2 "$tilebench" sweep --policy "$3" \
        --op add,nan_to_num,less_equal --dtype f16,f32 --shape 64K,1M --cores 1,2 --tile 4K \
        --path staged,direct --time-identical --seed "$trial" --force -o "$work/$1.jsonl" "${@:4}" \
        >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 2; }
}

# verdicts CASE ARGUMENT...
verdicts() {
    "$tilebench" compare --json "${@:2}" >>"$work/$1.json" 2>"$work/log"
}

# Each case has runs of its own, so that no real difference eases the allowance for another's.
for ((trial = 1; trial <= trials; trial++)); do
    echo "trial $trial of $trials" >&2
    sweep old$trial 0 balanced "$@"
    sweep twins$trial 0 ceil,balanced "$@"
    sweep tenth$trial 10 ceil,balanced "$@"
    sweep again$trial 0 balanced "$@"
    sweep quarter$trial 25 balanced "$@"
    verdicts same-inside "$work/twins$trial.jsonl" --baseline ceil
    verdicts slow-inside "$work/tenth$trial.jsonl" --baseline ceil
    verdicts same-across "$work/old$trial.jsonl" "$work/again$trial.jsonl"
    verdicts slow-across "$work/old$trial.jsonl" "$work/quarter$trial.jsonl"
done
for side in old again quarter; do
    cat "$work/$side"[0-9]*.jsonl >"$work/$side.jsonl"
done
verdicts same-joined "$work/old.jsonl" "$work/again.jsonl"
verdicts slow-joined "$work/old.jsonl" "$work/quarter.jsonl"

# score CASE TITLE VERDICTS LOW HIGH: the share of pairs with one of these verdicts, in percent.
score() {
    jq -rs --arg verdicts "$3" '[(map(select(.verdict | test($verdicts))) | length), length,
        (map(1 / .speedup) | sort | .[length / 2 | floor])] | @tsv' "$work/$1.json" |
        awk -v title="$2" -v low="$4" -v high="$5" '{
            share = 100 * $1 / $2; met = share >= low && share <= high
            printf "%-44s %4d of %d, %5.1f%% (median change %+.1f%%)  %s\n", title, $1, $2, share,
                100 * ($3 - 1), met ? "ok" : "MISSED"
            exit !met }' || status=1
}

status=0
score same-inside "false verdicts inside a run (at most 5%)" 'faster|slower' 0 5
score same-across "false verdicts across runs (at most 2%)" 'faster|slower' 0 2
score slow-inside "10% caught inside a run (at least 90%)" slower 90 100
score slow-across "25% caught across runs (at least 90%)" slower 90 100
score same-joined "false verdicts, $trials runs a side (at most 2%)" 'faster|slower' 0 2
score slow-joined "25% caught, $trials runs a side (at least 90%)" slower 90 100
exit $status
