#!/usr/bin/env bats
# Operator projects, through --ascendc. Builds are the cost, so tests share sources where they can.
# shellcheck disable=SC2154  # bats sets stderr and stderr_lines
load common

FIXTURES=$ROOT/tests/e2e/fixtures/ascendc

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$FIXTURES"/{EqualShares,Several} .
    tilebench new ascendc AddCustom >/dev/null
}

# The value that faults.h gives this name.
fault() {
    echo "fault=$(grep -E '^    [A-Z_]+,?$' Several/faults.h | grep -nw "$1" | awk -F: '{ print $1 - 1 }')"
}

# blames FAULT DIAGNOSTIC OP ARGUMENT...: check names the line that is marked with FAULT.
blames() {
    local place
    place=$(grep -rnE "// $1\$" Several | cut -d: -f1,2)
    run -1 tilebench check --ascendc Several --attr "$(fault "$1")" --op "${@:3}"
    echo "$output"
    [[ $output == *"$place: error[$2]"* ]]
}

@test "a new project is sound at every size, passes its cases, and is never written to" {
    before=$(find AddCustom -printf '%p %T@\n')
    run -0 --separate-stderr tilebench check --ascendc AddCustom/ --expect 'x + y' --target ascend910b2 \
        --dtype f16 --effort 0.15
    [[ ${lines[0]} =~ ^add_custom:\ the\ kernel\ is\ sound\ in\ [0-9]{3}\ checked\ runs\ on\ ascend910b2$ ]]
    run -0 tilebench test --ascendc AddCustom AddCustom/cases.json --spec none
    [[ $output == *'compared with the built-in add'* && $output == *'2 passed, 0 failed'* ]]
    run -1 tilebench test --ascendc AddCustom AddCustom/cases.json --expect 'x - y'
    tilebench sweep --ascendc AddCustom --cases AddCustom/cases.json --default cores=3 --estimate -o run.jsonl
    jq -se 'map(select(.op) | [.dtype, .shapes, .cores]) == [["f16", null, 3], ["f32", null, 3]]' run.jsonl
    [[ $(find AddCustom -printf '%p %T@\n') == "$before" ]]
}

@test "tune finds the best constants by estimate, and points carry them" {
    run -0 --separate-stderr tilebench tune --ascendc AddCustom/ --dtype f16 --shape 8x2048 --json \
        --set BUFFER_NUM=1,2 --set TILE_NUM=1..64 --target ascend910b2 --estimate
    jq -e '.policy == "own" and .set.TILE_NUM == 1 and .margins.own.speedup > 1.1' <<<"$output"
    tilebench sweep --ascendc AddCustom/ --dtype f16 --shape 8M --set BUFFER_NUM=1,2 --cores 4 \
        --estimate -o run.jsonl
    jq -se 'map(select(.set)) | .[0].set == {BUFFER_NUM: 1} and .[0].estimate_us > 1.05 * .[1].estimate_us' run.jsonl
    run -0 tilebench compare run.jsonl --by set
    [[ $output == *BUFFER_NUM=2* ]]
    refused 'no constexpr, const or #define' plan --ascendc AddCustom/ --set TILES=2
    refused 'NAME=LIST' plan --ascendc AddCustom/ --set 'A;B=2'
    refused 'give --ascendc' plan --set A=2
}

@test "plan shows the tiling by field, for the cores and the UB that it is told of" {
    run -0 tilebench plan --ascendc AddCustom/ --dtype f16 --shape 1M --cores 4 --ub 6K --json
    jq -e '.block_dim == 4 and .tiling_key == 0 and .estimate_us > 0 and .ub_bytes == 6144 and
        .tiling_data == {totalLength: 1048576, coreLength: 262144, tileLength: 512}' <<<"$output"
    run -0 tilebench plan --ascendc AddCustom/ --dtype f16 --shape 64+32 --spec none
    [[ $output == *'infeasible: the tiling function refuses it'* ]]
    run -0 tilebench plan --ascendc AddCustom/ --dtype f16 --shape 4K --cores 1,2
    [[ $(grep -c ' us ' <<<"$output") -eq 2 ]]
    refused 'its prototype has f16,f32' plan --ascendc AddCustom/ --dtype i8
    refused '--tile has no say' plan --ascendc AddCustom/ --tile 4K
}

@test "equal shares and DataCopy are right at a round size only" {
    tilebench check --ascendc EqualShares --expect 'x + y' --shape 8x2048
    for size in 128 1152 1999; do
        run -1 tilebench check --ascendc EqualShares --shape $size
        [[ $output == *'EqualShares/op_kernel/add_custom.cpp:33: error[unaligned]: core 0'*'rounds down'* ]]
    done
    run -1 tilebench check --ascendc EqualShares --like add --json --effort 0.1
    jq -se '.[0] | .status == "wrong" and .shape == [1]' <<<"$output"
}

@test "a sweep times the sound points, and marks the others wrong" {
    run -1 tilebench sweep --ascendc EqualShares --shape 8x2048 --like add --set TILE_NUM=3,4 \
        --repetitions 3 -o run.jsonl
    jq -se 'map(select(.set)) | map([.set.TILE_NUM, .status, .gbps > 0]) ==
        [[3, "wrong", false], [4, "ok", true]]' run.jsonl
    tilebench report run.jsonl -o report
    grep -rq TILE_NUM=4 report
}

@test "LessEqual's stale zero and short mask are named, and its mended twin is right" {
    blames STALE_ZERO uninitialised less_equal --expect 'x1 <= x2' --shape 1000
    blames SHORT_MASK stale-mask less_equal --expect 'x1 <= x2'
    [[ $output =~ smallest\ failing\ case\ has\ a\ shape\ of\ (129|130|25[0-9]): ]]
    run -1 tilebench check --ascendc Several --op less_equal --expect 'x1 <= x2' --shape 1000 \
        --attr "$(fault BOTH)"
    [[ $output == *'[uninitialised]'* && $output == *'[stale-mask]'* ]]
    tilebench check --ascendc Several --op less_equal --expect 'x1 <= x2' --shape 1,129,1000
}

@test "races and a deadlock are named at their lines" {
    tilebench check --ascendc Several --op twice --expect '2 * x' --shape 2000 --cores 2
    blames NO_FLAG race twice --shape 2000
    blames REFILLS race twice --shape 2000 --cores 2
    blames NEIGHBOURS race twice --shape 2000
    blames WAITS deadlock twice --shape 2000
}

@test "a crash, an exit or an endless loop ends only its own point" {
    blames CRASHES crash twice --shape 8
    blames HOST_DIVIDES crash twice --shape 8
    blames SPINS endless-loop twice --shape 8 --time-limit 0.2
    run -1 tilebench sweep --ascendc Several --op twice --shape 8 --repetitions 3 -o run.jsonl \
        --attr "$(fault CRASHES),$(fault HOST_EXITS),$(fault NONE)"
    jq -se 'map(.status // empty) == ["wrong", "wrong", "ok"]' run.jsonl
    run -0 --separate-stderr tilebench plan --ascendc Several --op twice --shape 8 --json \
        --attr "$(fault HOST_PRINTS)"
    [[ $stderr == 'tiling now'* ]] && jq -e .tiling_data <<<"$output"
}

@test "without a reference, an output must not change with the cores" {
    run -0 tilebench check --ascendc Several --op twice --shape 2000
    [[ $output == *'values go unchecked'* ]]
    run -1 tilebench check --ascendc Several --op twice --shape 2000 --attr "$(fault ADDS_CORE)"
    [[ $output == *'error[wrong-result]'*'element 256 of y'*'with --cores 1'* ]]
}

@test "attributes of every type, tiling keys and an output in place" {
    affine=(--ascendc Several --op affine --shape 300)
    tilebench check "${affine[@]}" --attr 'k=0.5,shifts=[2,3],negate=true' \
        --expect 'y = 5 - x * k' --expect 'x = fabs(x)'
    run -1 tilebench check "${affine[@]}" --attr k=2 --expect 'y = x * k + 1' --expect 'x = x'
    [[ $output == *'error[wrong-result]'*' of x is '* ]]
    tilebench check "${affine[@]}" --attr k=2,then=relu --expect 'fmax(x * k + 1, 0)'
    run -0 tilebench plan "${affine[@]}" --attr k=2,then=relu --json
    jq -e '.tiling_key == 2 and .tiling_data.affine == {negate: 0, terms: [2, 1]}' <<<"$output"
    echo '[{"case_name": "a", "op": "Affine", "attr": [{"name": "k", "value": 0.5},
        {"name": "shifts", "value": [2, 3]}], "input_desc": [{"type": "float", "shape": [9]}],
        "output_desc": [{"type": "float", "shape": [9]}, {"type": "float", "shape": [9]}]}]' >cases.json
    tilebench test --ascendc Several cases.json --expect 'x / 2 + 5'
    refused 'give --attr k=' plan "${affine[@]}"
    refused 'must be true or false' plan "${affine[@]}" --attr k=1,negate=2
    refused "'z' is none of x, k, negate" plan "${affine[@]}" --attr k=1 --expect z
    refused 'choose with --op from: less_equal,twice,affine,lookup' plan --ascendc Several
}

@test "indices come from --data or files, and a golden file is compared" {
    lookup=(--ascendc Several --op lookup)
    run -1 tilebench check "${lookup[@]}" --shape 4+100
    [[ $output == *'error[out-of-bounds]'*'--data NAME=LOW..HIGH'* ]]
    tilebench check "${lookup[@]}" --shape 100+100 --data index=0..3 --data table=0,1,2,3 --expect index
    printf '\0\0\x80\x3f\0\0\0\x40' >table.bin
    printf '\1\0\0\0\0\0\0\0' >index.bin
    printf '\0\0\0\x40\0\0\x80\x3f' >golden.bin
    files=(--shape '2,2' --in 'table.bin,index.bin')
    tilebench run "${lookup[@]}" "${files[@]}" --golden golden.bin --out out.bin
    cmp out.bin golden.bin
    run -1 tilebench run "${lookup[@]}" "${files[@]}" --golden table.bin
    [[ $output == *'2 of 2 elements differ'*'lookup.cpp:'*'error[wrong-result]'* ]]
    tilebench check "${lookup[@]}" --shape 2 --data index=index.bin --data unused=none
    refused 'names no tensor' plan "${lookup[@]}" --data indices=0
}

@test "trace draws each core's pipes" {
    tilebench trace --ascendc AddCustom/ --dtype f16 --shape 64K --cores 2 -o trace.json
    jq -e '[.traceEvents[] | select(.name == "Add" and .dur > 0)] | length == 16' trace.json
    grep -q 'core 1 MTE3' trace.json
}

@test "a hand-written tiling structure, in files as Windows saves them" {
    printf '\xef\xbb\xbfstruct Plain {\r\n    uint32_t total;\r\n    uint32_t tiles = 1;\r\n};\r\n' \
        >EqualShares/op_kernel/plain.h
    sed -i 's|"add_custom_tiling.h"|"../op_kernel/plain.h"|; /optiling::Shares/,/SetDataSize/c\
        *context->GetTilingData<Plain>() = {16384, TILE_NUM};' EqualShares/op_host/add_custom.cpp
    sed -i '1a #include "plain.h"
        s/GET_TILING_DATA/REGISTER_TILING_DEFAULT(Plain); &/; s/$/\r/' EqualShares/op_kernel/add_custom.cpp
    run -0 tilebench plan --ascendc EqualShares --shape 16K --like add --json
    jq -e '.tiling_data == {total: 16384, tiles: 8}' <<<"$output"
}

@test "a build follows every header that it read, and two may run at once" {
    echo '#define STEP Add' >step.h
    sed -i 's/ Add(/ STEP(/' EqualShares/op_kernel/add_custom.cpp
    check=(tilebench check --ascendc EqualShares --shape 16K --like add --cxxflags '-include step.h')
    "${check[@]}" &
    "${check[@]}"
    wait $!
    echo '#define STEP Sub' >step.h
    run -1 "${check[@]}"
}

@test "a failed build is told in a line or two, at the user's line" {
    sed -i 's/ Add(/ Mmad(/' EqualShares/op_kernel/add_custom.cpp
    refused 'EqualShares/op_kernel/add_custom.cpp:28: error[unsupported]: tilebench lacks this form of Mmad' \
        plan --ascendc EqualShares --shape 16K
    sed -i '1a #include "absent.h"' EqualShares/op_host/add_custom.cpp
    run -2 tilebench plan --ascendc EqualShares
    [[ ${#lines[@]} -eq 2 && $output == 'EqualShares/op_host/add_custom.cpp:2:'*--cxxflags* ]]
    refused 'no folder op_host' plan --ascendc EqualShares/op_kernel
    refused 'give --ascendc' plan --expect x
}
