#!/usr/bin/env bats
load common

setup_file() {
    build_plugin "$BATS_TEST_DIRNAME/fixtures/faulty_policies.c" "$BATS_FILE_TMPDIR/faulty.so" -O1
}

# finds POLICY SIZE FAULT [ARGUMENT...]: the search names this size and fault.
finds() {
    run -1 tilebench check --plugin "$BATS_FILE_TMPDIR/faulty.so" --policy "$1" "${@:4}"
    echo "$output"
    [[ ${lines[0]} == *"shape of $2:" && $output == *"error[$3]"* ]]
}

# write_plan DTYPE SIZE TARGET SHARES, where SHARES is a jq expression.
write_plan() {
    jq -n "{op: \"add\", dtype: \"$1\", shape: [$2], target: \"$3\", cores: [$4]}" >plan.json
}

@test "every built-in policy passes on every target" {
    run -0 tilebench check --op less_equal --dtype f16 --cores 3,all --buffers 2
    [[ $(grep -c ': sound in [1-9]' <<<"$output") -eq 7 && $output == *"plans/s"* ]]
}

@test "a policy with no plan at any size is not called sound" {
    run -2 tilebench check --policy dynamic --target ascend910a --dtype f16 --cores 1
    [[ $output == *"nothing was proved: dynamic runs only on the host"* ]]
}

@test "the smallest failing case comes with a command that shows it" {
    finds drops_tail 3 gap
    [[ $output == *"add c128 3 on"* ]]
    finds drops_tail 17 gap --op add --dtype f16
    [[ $output == *"hint: "* ]]
    run -1 bash -c "$(sed -n 's/.*see it: //p' <<<"$output")"
    [[ $output == *"error[gap]: element 16 has no owner"* && $output == *"Shares"* ]]
}

@test "faults far beyond the small sizes are traced to their first size" {
    local one=(--op add --dtype f16 --target ascend910b2 --cores 8 --buffers 2)
    finds wraps 4294967296 gap "${one[@]}"
    finds gives_up 1234568 gap "${one[@]}"
    finds one_tile 131073 ub-overflow "${one[@]}"
}

@test "a policy that overruns its cores, crashes or hangs is a named fault" {
    finds block_each 17 too-many-cores --dtype f16 --op add
    finds crashes 77 crash --dtype f16
    finds hangs 5 hang --dtype f16
}

@test "a policy that is not pure is told so" {
    run -1 tilebench check --plugin "$BATS_FILE_TMPDIR/faulty.so" --policy remembers --dtype f16
    [[ $output == *"pure function"* ]]
}

@test "cores may come in any order" {
    run -0 tilebench check --plugin "$BATS_FILE_TMPDIR/faulty.so" --policy backwards --op add \
        --dtype f16 --target ascend910a --cores 5
    [[ $output == "backwards: sound"* ]]
}

@test "with a shape, just those plans are checked" {
    run -0 tilebench check --dtype i8 --shape 64G,4294967301 --policy cyclic --tile 32
    [[ $output == "2 plans are sound." ]]
    run -1 tilebench check --plugin "$BATS_FILE_TMPDIR/faulty.so" --policy drops_tail --shape 8..32:1
    [[ ${lines[-1]} == "4 plans are sound, 21 faulty (10 shown)." ]]
    run -2 tilebench check --policy even --dtype f16 --shape 4M --cores 8 --target ascend910b2
    [[ $output == *"needs 393216 bytes, and ascend910b2 has 196608"* ]]
}

@test "plan marks a faulty plan in its table and in JSON" {
    local flags=(--plugin "$BATS_FILE_TMPDIR/faulty.so" --shape 100 --policy "drops_tail,crashes")
    run -1 tilebench plan "${flags[@]}"
    [[ $output == *"error[gap]"*"error[crash]"* ]]
    run -1 tilebench plan "${flags[@]}" --json
    jq -se 'map([.status, .fault]) == [["wrong", "gap"], ["wrong", "crash"]]' <<<"$output"
}

@test "whatever plan writes, check reads" {
    tilebench plan --op all --dtype f16,bf16 --shape 33x61 --inputs 3 --dim 2 --policy all \
        --layout contiguous,transposed --attr nan=1 --target all --ub auto,4K --json >plans.json
    run -0 tilebench check --plan - <plans.json
    [[ ${lines[-1]} == "$(grep -c '"status":"ok"' plans.json) plans are sound, "* ]]
}

@test "another program's plan has its faults named" {
    write_plan f32 328 ascend910b3 'range(40) | {start: (8 * .), length: 8, tile: 8}'
    run -1 tilebench check --plan plan.json
    [[ $output == *"error[gap]: elements 320 to 327 have no owner"* ]]
    write_plan f16 1904 ascend910b2 'range(8) | {start: (238 * .), length: 240, tile: 240}'
    run -1 tilebench check --plan plan.json
    [[ $output == *"cores 0 and 1 both write elements 238 and 239"*"error[out-of-bounds]: core 7"* ]]
    write_plan f16 16 ascend910a 'range(4) | {start: (4 * .), length: 4, tile: 4}'
    run -1 tilebench check --plan plan.json
    [[ $output == *"error[unaligned]"* ]]
}

@test "a plan saved on Windows reads the same" {
    write_plan Float16 100 Ascend910A '{start: 0, length: 100, tile: 32}'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plan.json && printf '\r\n'; } >windows.json
    run -0 tilebench check --plan windows.json
    [[ $output == "1 plan is sound." ]]
}

@test "bad input is refused" {
    : >empty.json
    write_plan f16 100 ascend910a '{start: 0, tile: 32}'
    refused "plan.json: plan 1: cores[0].length is missing" check --plan plan.json
    refused "holds no plan" check --plan empty.json
    refused "cannot read missing.json" check --plan missing.json
    refused "cannot read ." check --plan .
    refused "--cores does not go with --plan" check --plan plan.json --cores 2
    refused "one file" check --plan plan.json --plan empty.json
    refused "two dimensions" check --layout transposed --op add --dtype f16
}
