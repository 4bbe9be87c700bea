#!/usr/bin/env bash
# Measures results/reference.jsonl again and redraws plots/reference. Further arguments go to each
# sweep. The sweeps share no workload, and together come to about 1 MB.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=${BUILD:-$PWD/build}:$PATH
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT

sweep() {
    (cd "$parts" && tilebench sweep --label "Reference run" "$@")
}
measured=(--dtype f32 --tile "1K,4K,16K,64K,auto" --cores "1,all" --max-repetitions 20)
sweep -o 1-add.jsonl --op add --shape 1999,8x2048,1025x100,256x4096,4096x4096 "${measured[@]}" "$@"
sweep -o 2-softmax.jsonl --op softmax --shape 8x2048,4096x64,3x100003 "${measured[@]}" "$@"
sweep -o 3-matmul.jsonl --op matmul --dtype f32 --cores all --max-repetitions 20 \
    --shape 64x64+64x64,4x4096+4096x4096,64x8192+8192x64 "$@"
sweep -o 4-blocks.jsonl --op matmul --dtype f32 --cores all --max-repetitions 20 \
    --shape 1024x1024+1024x1024 --policy auto --block auto,24..384x64..512x64..256 "$@"
sweep -o 5-estimates.jsonl --estimate --target ascend910b2 --op add --dtype f16 \
    --shape 8x2048,1000003,8192x8192 --policy even,balanced,coarse,auto --tile 1K,8K,auto \
    --cores 1..all "$@"

mkdir -p results
cat "$parts"/*.jsonl >results/reference.jsonl
tilebench report results/reference.jsonl -o plots/reference
