#!/usr/bin/env bats
# Kernels that use the Cube's basic calls, alone or with vector cores.
load common

KERNELS=$ROOT/tests/e2e/fixtures/ascendc
KERNEL=CubeRelu/op_kernel/cube_relu.cpp

setup_file() {
    tilebench cxx -O0 "$KERNELS/cube.asc" -o "$BATS_FILE_TMPDIR/cube"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$KERNELS/CubeRelu" .
}

@test "the Cube's calls compute what plain C++ does" {
    run -0 "$BATS_FILE_TMPDIR/cube"
    [ -z "$output" ]
}

@test "a chip without a fixpipe takes its sums through the UB" {
    tilebench cxx -O0 --target ascend310p3 "$KERNELS/cube.asc" -o cube
    run -0 ./cube
    [ -z "$output" ]
}

@test "each of the Cube's faults is named at its line, and its mended twin passes in silence" {
    count=0
    while IFS=': ' read -r line _ name kind; do
        run "$BATS_FILE_TMPDIR/cube" "$name"
        echo "$name: $output"
        [[ $status -eq 1 && $output == *"cube.asc:$line: error[$kind]: core "* ]]
        run "$BATS_FILE_TMPDIR/cube" "$name" mended
        echo "mended: $output"
        [[ $status -eq 0 && -z $output ]]
        count=$((count + 1))
    done < <(grep -no '// [a-z0-9_]*: [a-z0-9-]*$' "$KERNELS/cube.asc")
    [ "$count" -eq "$(grep -c '^CASE' "$KERNELS/cube.asc")" ]
}

@test "a mixed project is checked, timed on threads, estimated and traced" {
    local call=(--ascendc CubeRelu --shape 700x200+200x300)
    tilebench sweep "${call[@]}" --cores 2,4 --threads 2 -o run.jsonl
    jq -se 'map(select(.status)) | length == 2 and all(.status == "ok")' run.jsonl
    tilebench trace "${call[@]}" --target ascend910b2 -o trace.json
    for row in 'Cube core 5 MTE1' 'Cube core 0 M ' 'Cube core 0 FIX' '"core 11 V'; do
        grep -qF "$row" trace.json
    done
}

@test "check finds a slot that the Cube reuses too early, and stale padding along K" {
    sed -i 's/CrossCoreSetFlag<2, PIPE_MTE2>/CrossCoreSetFlag<2, PIPE_V>/; s/if (clears)/if (false)/' $KERNEL
    run -1 tilebench check --ascendc CubeRelu --shape 512x16+16x16 --cores 2
    [[ $output == *"error[race]"*"Fixpipe: writes"*"vector core 0 may still be reading"* ]]
    run -1 tilebench check --ascendc CubeRelu --shape 16x8+8x16
    [[ $output == *"error[uninitialised]"*"Mmad: reads L0B that nothing wrote"* ]]
}
