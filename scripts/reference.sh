#!/usr/bin/env bash
# Measures results/reference.jsonl again and redraws plots/reference. Further arguments go to each
# sweep. The sweeps share no workload, and together come to about 1 MB.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=${BUILD:-$PWD/build}:$PATH
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT

sweep() {
    (cd "$parts" && tilebench sweep --label "Reference run" --max-repetitions 25 "$@")
}
sweep -o 1-tiles.jsonl --op add --dtype f32 --shape 1M --tile 256,1K,4K,16K,64K,auto \
    --cores 1..all,8 "$@"
sweep -o 2-sizes.jsonl --op add --dtype f32 --shape 4K,16K,64K,256K,16M,64M --tile 4K,auto \
    --cores 1,all "$@"
sweep -o 3-dtypes.jsonl --op add,nan_to_num,less_equal,stack --dtype f16,f32,i8 --shape 4M \
    --tile 4K,auto --cores all "$@"
sweep -o 4-estimates.jsonl --estimate --target ascend910b2 --op add --dtype f16 \
    --shape 8x2048,8192x8192 --policy even,balanced,coarse,auto --tile 1K,8K,auto --cores 1..all "$@"

mkdir -p results
cat "$parts"/*.jsonl >results/reference.jsonl
tilebench report results/reference.jsonl -o plots/reference --detail 1
