#!/usr/bin/env bash
# Runs a sweep as a Slurm job array, one shard a task, and joins the shards into one run file.
#
#     scripts/slurm-sweep.sh SHARDS RUN.jsonl [SWEEP FLAG...]
#
# sbatch takes its own options from the environment: SBATCH_PARTITION, SBATCH_TIMELIMIT and so on.
# The command, this folder and RUN.jsonl must have the same paths on the nodes.
set -euo pipefail

fail() {
    echo "slurm-sweep: $*" >&2
    exit 2
}

(($# >= 2)) || fail "usage: $0 SHARDS RUN.jsonl [SWEEP FLAG...]"
shards=$1 output=$2 work=$2.shards
shift 2
tilebench=${TILEBENCH:-$(cd "$(dirname "$0")/.." && pwd)/build/tilebench}

# Slurm's default MaxArraySize allows no higher task number.
[[ $shards =~ ^([1-9][0-9]{0,2}|1000)$ ]] || fail "SHARDS '$shards' is not a number from 1 to 1000"
[[ ! -e $output ]] || fail "'$output' exists; remove it, or name another run file"
command -v sbatch >/dev/null || fail "sbatch is not on PATH; run this on a Slurm login node"
command -v "$tilebench" >/dev/null || fail "'$tilebench' is missing; run make, or set TILEBENCH"
for flag; do
    case $flag in
    -o* | --output* | --shard* | --force | --dry-run) fail "'$flag' cannot be passed to the shards" ;;
    esac
done
"$tilebench" sweep "$@" --shard "1/$shards" --dry-run >/dev/null # bad flags fail before the queue

# A second call with the same flags measures only what the first left undone.
mkdir -p -- "$work" || exit 2
work=$(realpath -- "$work")
request=$(printf '%q ' "$shards" "$@")
[[ ! -e $work/request || $(<"$work/request") == "$request" ]] ||
    fail "'$work' holds shards of another sweep; remove it, or name another run file"
echo "$request" >"$work/request"

todo=()
for ((shard = 1; shard <= shards; shard++)); do
    [[ -e $work/$shard.done ]] || todo+=("$shard")
done

# Each task has a node to itself, since a neighbour would take memory bandwidth. Status 1 is a
# finished shard with a wrong point. sbatch fails if a task does, but has then printed the job's id.
if ((${#todo[@]})); then
    sbatch --parsable --wait --exclusive --nodes=1 --job-name=tilebench \
        --output="${work//%/%%}/%a.log" --array="$(IFS=,; echo "${todo[*]}")" \
        /dev/stdin "$work" "$shards" "$tilebench" "$@" >"$work/job" <<'END' ||
#!/bin/sh
shard=$1/$SLURM_ARRAY_TASK_ID part=$SLURM_ARRAY_TASK_ID/$2 tilebench=$3
shift 3
"$tilebench" sweep "$@" --shard "$part" --resume -o "$shard.jsonl"
status=$?
[ $status -gt 1 ] || echo $status >"$shard.done"
exit $status
END
        [[ -s $work/job ]] || fail "sbatch refused the job; nothing ran"
fi

files=() status=0
for ((shard = 1; shard <= shards; shard++)); do
    [[ -e $work/$shard.done ]] ||
        fail "shard $shard did not finish; see $work/$shard.log, then repeat this command"
    [[ $(<"$work/$shard.done") == 0 ]] || status=1
    files+=("$work/$shard.jsonl")
done
cat "${files[@]}" >"$work/joined"
mv -- "$work/joined" "$output"
rm -r "$work"
echo "Joined $shards shards into $output" >&2
((status)) || grep -q '"status":"ok"' -- "$output" || fail "no point is feasible"
exit $status
