#!/usr/bin/env bats
# The Matmul object and the host's tiling classes.
load common

FIXTURE=$ROOT/tests/e2e/fixtures/ascendc/matmul.asc
SHAPE=(--shape 256x32+32x256+256 --cores 2)

setup_file() {
    tilebench cxx -O0 "$FIXTURE" -o "$BATS_FILE_TMPDIR/matmul"
}

@test "every form of the object computes what plain C++ does, in silence" {
    run -0 "$BATS_FILE_TMPDIR/matmul"
    [ -z "$output" ]
}

@test "each fault of the object is named at its line" {
    count=0
    while IFS=': ' read -r line _ name kind; do
        run -1 "$BATS_FILE_TMPDIR/matmul" "$name"
        echo "$name: $output"
        [[ $output == *"matmul.asc:$line: error[$kind]: "* ]]
        count=$((count + 1))
    done < <(grep -noE '// [a-z0-9_]+: [a-z0-9-]+' "$FIXTURE")
    [ "$count" -gt 20 ]
}

@test "a side of 0 is one whole block, and gets a warning" {
    run -0 "$BATS_FILE_TMPDIR/matmul" empty_sides
    [[ $output == *'warning[bad-tiling]'*'are 32 and 0'* ]]
}

@test "rows that start off a block slow the Cube's copies, unless they are turned into NZ" {
    product=(--ascendc "$ROOT/scripts/ascendc/Product" --shape 256x512+512x1023 --cores 8 --json)
    plain=$(tilebench plan "${product[@]}" | jq .estimate_us)
    tilebench plan "${product[@]}" --cxxflags=-DCONVERTS_B | jq -e ".estimate_us < 0.8 * $plain"
    tilebench explain "${product[@]}" | grep -q MTE2
}

@test "a new matmul project is sound, and is estimated, traced and timed" {
    tilebench new ascendc Fused --matmul
    run -0 tilebench check --ascendc Fused --effort 0.05
    [[ $output == *sound* ]]
    run -0 tilebench test --ascendc Fused Fused/cases.json
    tilebench sweep --ascendc Fused "${SHAPE[@]}" --cube-tiling usual,small-blocks --estimate -o run.jsonl
    jq -se 'map(select(.estimate_us > 0) | .cube_tiling) == ["usual", "small-blocks"]' run.jsonl
    tilebench trace --ascendc Fused "${SHAPE[@]}" -o trace.json
    grep -q fixpipe trace.json
    tilebench sweep --ascendc Fused "${SHAPE[@]}" --repetitions 2 --min-time 1ms -o timed.jsonl
    jq -se 'any(.status == "ok" and .gbps > 0)' timed.jsonl
    refused "only with 'new ascendc'" new op mine --matmul
}

@test "a kernel that counts on an order which its host does not fix is found, with the tiling" {
    tilebench new ascendc Fused --matmul
    sed -i /SetTraverse/d Fused/op_host/fused.cpp
    run -0 tilebench check --ascendc Fused "${SHAPE[@]}" --cube-tiling usual
    run -1 tilebench check --ascendc Fused "${SHAPE[@]}"
    [[ $output == *'error[wrong-result]'*'--cube-tiling other-order'*'iterateOrder 1'* ]]
    run -1 tilebench check --ascendc Fused "${SHAPE[@]}" --cube-tiling other-order
}

@test "a host that leaves out the system's workspace is at fault" {
    tilebench new ascendc Fused --matmul
    sed -i 's/platform.GetLibApiWorkSpaceSize()/0/' Fused/op_host/fused.cpp
    run -1 tilebench check --ascendc Fused "${SHAPE[@]}"
    [[ $output == *'fused.cpp:'*'error[out-of-bounds]'*GetLibApiWorkSpaceSize* ]]
}
