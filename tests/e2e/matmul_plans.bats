#!/usr/bin/env bats
load measuring

CHIP=(--op matmul --dtype f16 --target ascend910b2)

@test "each kind of operator gets its own policies, cores and axes" {
    tilebench plan --op add,matmul --shape 64x64 --target ascend910b2 --policy all --tile 1K \
        --block 16..32x16x16 --json >plans.jsonl
    jq -se 'map(select(.op == "matmul")) | length == 10 and all(.status == "ok" and .tile == "auto"
        and .cores_used + .cores_idle == 24 and .flops == 2 * 64 * 64 * 64)' plans.jsonl
    jq -se 'map(select(.op == "add")) | length == 7 and all(has("block") | not)' plans.jsonl
    run -0 tilebench plan --op matmul --policy even
    [[ $output == *"even does not cut a matmul"* ]]
    run -0 tilebench plan --op add --block 8x8x8
    [[ $output == *"only a matmul has a block"* ]]
    refused "does not have 3 sides" plan --op matmul --block 8x8
    refused "out of range" plan --op matmul --grid 0x2
}

@test "plan shows each block's core, and the Cube's buffers" {
    run -0 tilebench plan "${CHIP[@]}" --shape 32x48+48x32 --block 16x16x16 --cores 3 \
        --policy stream-k --order columns
    [[ $output == *$'   0    1+\n   0+   2\n'* && $output == *"L0A      1 KiB of 64 KiB"* ]]
    run -0 tilebench plan "${CHIP[@]}" --shape 64x64 --block 32x16x16 --grid 2x2 --cores 4
    [[ $output == *$'   0    0    1    1\n   2    2    3    3\n'* ]]
    run -0 tilebench plan "${CHIP[@]}" --policy all --block auto,64x512x64
    [[ $output == *"Cube's arithmetic"* && $output == *"[l0b-overflow]"* ]]
}

@test "check reads matmul's plans back, and names their faults" {
    tilebench plan "${CHIP[@]}" --shape 3x100x300+3x300x70 --policy all --json >plans.jsonl
    run -0 tilebench check --plan plans.jsonl
    [[ $output == "5 plans are sound." ]]
    tilebench plan "${CHIP[@]}" --shape 256x256 --block 128x256x64 --cores 2 --split 2 --json >one.json
    fault_after() {
        jq -c "$1" one.json | tilebench check --plan - --json | jq -r .fault
    }
    [[ $(fault_after 'del(.cores[].steps, .cores[].batches, .l1_blocks)') == null ]]
    [[ $(fault_after '.cores[1].depth.length -= 1') == gap ]]
    [[ $(fault_after '.cores[1].depth.start -= 1') == overlap ]]
    [[ $(fault_after '.l1_blocks = [16, 8]') == l1-overflow ]]
    [[ $(fault_after 'del(.cores[].steps, .cores[].depth.step) | .cores[].depth.tile = 65') == l0b-overflow ]]
    jq -c '.l1_blocks = [0]' one.json >bad.json
    refused l1_blocks check --plan bad.json
}

@test "a point's limit is the lower of its two roofs" {
    tilebench sweep --op matmul,exp,add --dtype f32 --shape 48x48 --policy auto --tile auto \
        --block auto --cores 1 "${QUICK[@]}" -o run.jsonl
    points run.jsonl 'map(select(.op != "add")) | length == 2 and
        all(.limit_gbps == ([.memory_roof_gbps, .arithmetic_roof_gbps] | min) and .limit_gbps > 0)'
    points run.jsonl '.[0] | .flops == 2 * 48 * 48 * 48 and .peak_gflops > 0 and
        (.gflops * .median_s * 1e9 / .flops - 1 | fabs) < 1e-6'
    points run.jsonl '.[2] | has("arithmetic_roof_gbps") or has("flops") | not'
}

@test "the ready sweep's report has GFLOP/s, a roofline, a heat map and a grid" {
    export BUILD
    "$ROOT/scripts/sweep-matmul.sh" --shape 40x40+40x128,8x64+64x64 --dtype f32 --cores 2 \
        --policy square,stream-k --block 6..12x32..64x16 "${QUICK[@]}" -o run.jsonl
    tilebench report run.jsonl -o out
    grep -q 'GFLOP/s' out/index.html
    grep -q '<rect ' out/workloads/matmul-f32-8x64*.html
    grep -q 'M down, N across' out/figures/matmul-f32-8x64*.block-1.svg
    grep -q '40x40+40x128' out/figures/matmul*.1.roofline.svg
}

@test "tune finds a matmul's block, and its flags give that plan" {
    tilebench tune "${CHIP[@]}" --estimate --shape 512x512 --json >best.json
    jq -e '.margins.rows.speedup >= 1 and .margins.auto.speedup >= 1' best.json
    run -0 tilebench tune "${CHIP[@]}" --estimate --shape 512x512
    [[ $output == *"--block $(jq -r .block_used best.json)"* ]]
    refused "no tiling for a matmul" tune --op matmul --emit c
}
