#!/usr/bin/env bats
# Versions, --tiling, and tuning that ends in a patch. Builds are the cost, so there is one dtype.
# shellcheck disable=SC2154  # bats sets stderr
load common

HOST=op_host/add_custom.cpp KERNEL=op_kernel/add_custom.cpp

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    tilebench new ascendc AddCustom >/dev/null
    rm AddCustom/spec.py
    sed -i 's/ge::DT_FLOAT16, //; s/ge::FORMAT_ND, //' AddCustom/$HOST
    mv AddCustom v1
}

# estimates FLAG...: those of v1 as it is, in all.
estimates() {
    tilebench plan --ascendc v1 --json "$@" | jq -s 'map(.estimate_us) | add'
}

@test "projects that define one operator are versions, named after their folders" {
    mkdir new && cp -r v1 new/v1 && cp -r v1 wrong
    sed -i 's/TILE_NUM = 8/TILE_NUM = 1/' new/v1/$HOST
    sed -i 's/Add(z/Sub(z/' wrong/$KERNEL
    all=(--ascendc v1 --ascendc ./v1/ --ascendc new/v1 --ascendc wrong --expect x+y)
    run -1 tilebench sweep "${all[@]}" --op add_custom,add --shape 64K --estimate -o run.jsonl
    [[ $output =~ workload\ +[^\ ]*/v1\ +new/v1\ +wrong\ +built-in\ add\ +fastest ]]
    jq -se 'map(select(.op)) | map(.status) == ["ok", "ok", "wrong", "ok"] and .[0].as_written and
        .[1].version == "new/v1" and .[1].estimate_us < .[0].estimate_us and .[3].version == null' run.jsonl
    tilebench compare run.jsonl --by version --json | jq -se 'any(.verdict == "faster")'

    run -1 --separate-stderr tilebench check "${all[@]}" --version wrong,new/v1 --shape 100 --json
    jq -se 'map([.version, .verdict]) | unique == [["new/v1", "sound"], ["wrong", "faulty"]]' <<<"$output"
    refused 'is unknown' plan "${all[@]}" --version v2
    refused 'needs several' plan --ascendc v1 --version v1
    sed -i 's/Output("z")/Output("sum")/' wrong/$HOST
    refused 'the same prototype' plan "${all[@]}"
}

@test "an operator takes a profile's shapes, also beside the built-in one that it hides" {
    printf '%s\n' 'Name,Type,Accelerator Core,Duration(us),Input Shapes,Input Data Types,Output Shapes,Output Data Types' \
        {a,b}',Add,AI_VECTOR_CORE,5,"4,96;4,96",FLOAT;FLOAT,"4,96",FLOAT' \
        'c,Mul,AI_VECTOR_CORE,5,"64;64",FLOAT;FLOAT,"64",FLOAT' >p.csv
    flags=(--profile p.csv --target ascend910b2 --estimate -o run.jsonl --force)
    tilebench sweep --ascendc v1 "${flags[@]}"
    jq -se 'map(select(.op) | [.op, .shape, .calls, .status]) == [["add_custom", [4, 96], 2, "ok"]]' run.jsonl
    sed -i /,Add,/d p.csv
    refused 'no kernel of the type of add_custom' sweep --ascendc v1 "${flags[@]}"
    tilebench new ascendc Add
    tilebench sweep --ascendc Add --spec none --policy own,auto --dtype f32 --shape 1K --estimate -o both.jsonl
    jq -se 'map(select(.op) | [.op, .policy, .status]) == [["add", "own", "ok"], ["add", "auto", "ok"]]' both.jsonl
}

@test "--tiling replaces a field, and tune passes over values that overflow the UB" {
    flags=(--ascendc v1 --expect x+y --shape 1M)
    tilebench plan "${flags[@]}" --tiling tileLength=64 --json | jq -e '.tiling_data.tileLength == 64'
    refused 'no field tile; it has totalLength' plan "${flags[@]}" --tiling tile=1
    run -0 tilebench plan "${flags[@]}" --tiling tileLength=-1,0.5 --tiling block_dim=2
    [[ $output == *'cannot hold -1'*'cannot hold 0.5'* ]]
    run -0 --separate-stderr tilebench tune "${flags[@]}" --cores 48 --tiling tileLength=64,4K,64K \
        --effort 0 --json -o run.jsonl
    jq -e '.tiling.tileLength == 4096 and (.choice.checked_over_sizes | not)' <<<"$output"
    jq -se 'map(select(.op) | [.status, .as_written]) ==
        [["ok", null], ["ok", null], ["infeasible", null], ["ok", true]]' run.jsonl
}

@test "the patch keeps its promise, in CRLF files and for both copies of a constant" {
    sed -i '/^constexpr uint64_t TILE_NUM/d' v1/$HOST
    sed -i 's|^namespace optiling {|&\nconstexpr uint64_t TILE_NUM = /* = 2; */ 4 *\n    16, OTHER = 1;|' v1/op_host/*.h
    sed -i 's|^using namespace AscendC;|&\n#define TILE_NUM 64 // as on the host|' v1/$KERNEL
    sed -i 's/$/\r/' v1/op_*/*
    flags=(--ascendc v1 --expect x+y --shape '2K,16K' --set 'TILE_NUM=1,16,64' --effort 0.02)
    tilebench tune "${flags[@]}" --effort 0 --json | jq -s '.[0].choice' >choice.json
    jq -e --argjson now "$(estimates --shape 2K,16K)" \
        '.speedup > 2 and .cores < 48 and (.source_estimate_us / $now - 1 | fabs) < 1e-6' choice.json
    tilebench tune "${flags[@]}" --emit patch >tuned.patch
    patch -p1 -d v1 <tuned.patch
    grep -F '#define TILE_NUM 1 // as on the host' v1/$KERNEL
    grep -F 'TILE_NUM = /* = 2; */ 1' v1/op_host/*.h
    run -1 grep -v $'\r$' v1/op_*/*
    jq -e --argjson now "$(estimates --shape 2K,16K)" '(.estimate_us / $now - 1 | fabs) < 1e-6' choice.json
}

@test "a choice that is faster on the workloads but fails on another size is passed over" {
    sed -i 's/UB_BUFFERS = 6/UB_BUFFERS = 600/' v1/$HOST
    run -0 --separate-stderr tilebench tune --ascendc v1 --expect x+y --shape 64K --cores 1 \
        --set UB_BUFFERS=1,24,600 --set TILE_NUM=8 --effort 0.1 --json -o run.jsonl
    jq -e '.set.UB_BUFFERS == 1 and (.choice | .set.UB_BUFFERS == 24 and .passed_over == 1 and
        .checked_over_sizes)' <<<"$output"
    jq -se 'map(select(.record == "point" and .status != "ok")) | length == 1 and (.[0]
        | .set.UB_BUFFERS == 1 and (.reason | contains("passed it over: ub-overflow")))' run.jsonl
    tilebench export run.jsonl | grep -q infeasible
}

@test "a choice whose tiling function refuses a call that the source serves is passed over" {
    sed -i 's/total == 0/& || (TILE_NUM == 1 \&\& total < 100)/' v1/$HOST
    run -0 tilebench tune --ascendc v1 --expect x+y --shape 16K --cores 48 --set TILE_NUM=1,8 --effort 0.05
    [[ $output == *"the source as it is"*"TILE_NUM=1: a refusal at"* ]]
}

@test "tune varies the cores of a source that never asks for them" {
    sed -i 's/platform.GetCoreNumAiv()/BLOCK_DIM/; s/^namespace optiling {/&\nconst uint32_t BLOCK_DIM = 2;/' v1/$HOST
    run -0 --separate-stderr tilebench tune --ascendc v1 --expect x+y --shape 1M --effort 0 --emit patch \
        --tiling tileLength=2K
    [[ $output =~ \+const\ uint32_t\ BLOCK_DIM\ =\ [1-4][0-9]\; && $output == *'set_tileLength(2048);'* ]]
    refused 'give --ascendc' tune --emit patch
}
