#!/usr/bin/env bash
# Measures how often `compare` is wrong, on real timings with the sweep's default rounds. The
# slowdowns are real too: verdicts/skew.c gives one of two cores more work. Needs two idle CPUs.
#
#     scripts/verdict-quality.sh [TRIALS [SWEEP FLAG...]]
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
install_packages jq
trials=${1:-10}
shift $(($# > 0))
[[ $trials =~ ^[1-9][0-9]*$ ]] || { echo "TRIALS '$trials' is not a number from 1" >&2 && exit 2; }
tilebench=${BUILD:-build}/tilebench
work=${KEEP:-$(mktemp -d)}
[[ -n ${KEEP:-} ]] || trap 'rm -rf "$work"' EXIT

"${CC:-cc}" -shared -fPIC -Itiling/include -Ikernels/include -o "$work/skew.so" \
    scripts/verdicts/skew.c

# sweep NAME SKEW POLICIES [FLAG...]
sweep() {
    SKEW_PERCENT=$2 "$tilebench" sweep --plugin "$work/skew.so" --op add,nan_to_num,less_equal \
        --dtype f16,f32 --shape 256K,1M --cores 2 --threads 2 --tile 1K,4K --policy "$3" \
        --seed "$trial" --force -o "$work/$1.jsonl" "${@:4}" >"$work/log" 2>&1 ||
        { cat "$work/log" >&2 && exit 2; }
}

# verdicts CASE ARGUMENT...
verdicts() {
    "$tilebench" compare --json "${@:2}" | jq -c 'select(.view != "best_tile")' >>"$work/$1.json"
}

# Each case has runs of its own, so that no real difference eases the allowance for another's.
for ((trial = 1; trial <= trials; trial++)); do
    echo "trial $trial of $trials" >&2
    sweep old$trial 0 skewed "$@"
    sweep twins$trial 0 halves,twin "$@"
    sweep tenth$trial 10 halves,skewed "$@"
    sweep again$trial 0 skewed "$@"
    sweep quarter$trial 25 skewed "$@"
    verdicts same-inside "$work/twins$trial.jsonl" --baseline halves
    verdicts slow-inside "$work/tenth$trial.jsonl" --baseline halves
    verdicts same-across "$work/old$trial.jsonl" "$work/again$trial.jsonl"
    verdicts slow-across "$work/old$trial.jsonl" "$work/quarter$trial.jsonl"
done

# score CASE TITLE VERDICTS LOW HIGH: the share of pairs with one of these verdicts, in percent.
score() {
    jq -rs --arg verdicts "$3" '[(map(select(.verdict | test($verdicts))) | length), length,
        (map(1 / .speedup) | sort | .[length / 2 | floor])] | @tsv' "$work/$1.json" |
        awk -v title="$2" -v low="$4" -v high="$5" '{
            share = 100 * $1 / $2; met = share >= low && share <= high
            printf "%-40s %4d of %d, %5.1f%% (median change %+.1f%%)  %s\n", title, $1, $2, share,
                100 * ($3 - 1), met ? "ok" : "MISSED"
            exit !met }' || status=1
}

status=0
score same-inside "false verdicts inside a run (at most 5%)" 'faster|slower' 0 5
score same-across "false verdicts across runs (at most 5%)" 'faster|slower' 0 5
score slow-inside "10% caught inside a run (at least 90%)" slower 90 100
score slow-across "25% caught across runs (at least 90%)" slower 90 100
exit $status
