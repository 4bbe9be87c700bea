#!/usr/bin/env bats
load common

# unsound REASON ARGUMENT...: check proves nothing, and gives this reason.
unsound() {
    run tilebench check "${@:2}"
    echo "$output"
    [[ $status -ne 0 && $output == *"infeasible: "*"$1"* ]]
}

@test "an interleave needs whole blocks of every input, and auto finds them" {
    local stack=(--op stack --dtype f16 --shape 64x7 --dim 2 --target ascend310p3 --cores 8)
    unsound "multiples of 32 elements" "${stack[@]}" --policy balanced
    run -0 tilebench check "${stack[@]}" --policy auto --inputs 2,3,7
    tilebench plan "${stack[@]}" --inputs 3 --json >plan.json
    jq -e '.status == "ok" and all(.cores[]; .start % 48 == 0 and .tile % 48 == 0)' plan.json
    jq -c '.cores = [{start: 0, length: 1344, tile: 64}]' plan.json >cut.json
    run -1 tilebench check --plan cut.json
    [[ $output == *"error[unaligned]: tile 0 of core 0 takes its 64 elements from 3 inputs"* ]]
}

@test "runs that are not whole blocks leave no legal plan" {
    local chip=(--dtype f16 --target ascend910a --policy "auto,balanced")
    unsound "take turns in runs of 16 bytes" --op stack --shape 64x8 --dim 1 "${chip[@]}"
    unsound "runs of 16 bytes" --op add --shape 64x8 --layout broadcast "${chip[@]}"
    unsound "runs of 2 bytes" --op add --shape 64x16 --layout strided,transposed "${chip[@]}"
    run -0 tilebench check --op add,stack --shape 64x16 --dim 1 --layout broadcast "${chip[@]}"
    run -0 tilebench check --op add --shape 64x8 --layout broadcast --target ascend910b2
}

@test "a chip computes only in the dtypes of its vector unit" {
    unsound "has no f64" --op add --shape 64 --dtype f64 --target ascend910b2,ascend950pr
    unsound "has no complex" --op add --shape 64 --dtype c64,c128 --target ascend910a
    unsound "has no arithmetic on 64-bit" --op add --shape 64 --dtype i64 --target ascend910b2
    unsound "has no 64-bit integers" --op less_equal --shape 64 --dtype i64 --target ascend310p3
    run -0 tilebench check --op add --shape 64 --dtype i64 --target ascend950pr
    run -0 tilebench check --op stack --shape 64 --dtype f64,c128 --target ascend910a
}
