#!/usr/bin/env bats
# Kernels that are wrong only at some shapes or settings, which every command must still find. Each
# is the project that `new ascendc` writes, after an edit.
# shellcheck disable=SC2154  # bats sets stderr
load common

KERNEL=AddCustom/op_kernel/add_custom.cpp
HOST=AddCustom/op_host/add_custom.cpp
PROJECT=(--ascendc AddCustom --dtype f16)
SEARCH=(check "${PROJECT[@]}" --effort 0.1 --json)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    tilebench new ascendc AddCustom >/dev/null
    rm AddCustom/spec.py
}

# keyed EXPRESSION: the host chooses a tiling key so, and key 2 gives infinities.
keyed() {
    sed -i "s|context->SetBlockDim|context->SetTilingKey($1); &|" $HOST
    sed -i 's|Add(z, x, y, count);|if (TILING_KEY_IS(2)) Duplicate(z, T(INFINITY), count); else &|' $KERNEL
}

@test "a size that wraps at 2^32 is found without the memory" {
    sed -i 's/uint64_t total = /uint32_t total = /' $HOST
    run -1 tilebench "${SEARCH[@]}"
    jq -e '.fault == "gap" and .shape[0] >= 4294967296' <<<"$output"
}

@test "so is a core's offset that wraps" {
    sed -i 's/uint64_t start = /uint32_t start = /' $KERNEL
    run -1 tilebench "${SEARCH[@]}"
    jq -e '.shape[0] > 4294967296 and (.file | endswith("add_custom.cpp"))' <<<"$output"
}

@test "so is one that only an input has, though a kernel need not read all of an input" {
    sed -i 's/y + start/y + uint32_t(start)/' $KERNEL
    run -1 tilebench "${SEARCH[@]}" --effort 0
    jq -e '.fault == "unread" and .shape[0] > 4294967296 and (.reason | endswith(" in y"))' <<<"$output"
    sed -i 's/y + uint32_t(start)/y/' $KERNEL
    run -0 tilebench "${SEARCH[@]}" --effort 0 --data y=1
}

@test "tiles too short to follow that far are admitted" {
    sed -i 's/tileBlocks = .*/tileBlocks = 1;/' $HOST
    tilebench "${SEARCH[@]}" --cores 1 --effort 0 | jq -e '.not_followed == 1'
    run -0 tilebench check "${PROJECT[@]}" --cores 1 --effort 0
    [[ $output == *'past 2^32 elements were not fully checked'* ]]
}

@test "a wrap is found although the tiles are too short to follow a core to its end" {
    sed -i 's/tileBlocks = .*/tileBlocks = 16;/' $HOST
    run -0 --separate-stderr tilebench "${SEARCH[@]}" --effort 0
    sed -i 's/uint64_t start = /uint32_t start = /' $KERNEL
    run -1 tilebench "${SEARCH[@]}" --effort 0
    jq -e '.fault == "overlap" and .shape[0] > 4294967296 and (.hint | contains("32-bit"))' <<<"$output"
}

@test "a fault that shows past 2^32 is not said to need that size" {
    sed -i 's/set_tileLength(.*/set_tileLength((tileBlocks + (coreBlocks >> 18) * 32) * perBlock);/' $HOST
    run -1 tilebench "${SEARCH[@]}" --effort 0
    jq -e '.fault == "ub-overflow" and .shape[0] < 500000000' <<<"$output"
}

@test "a large failure is narrowed to its first size" {
    sed -i 's/set_coreLength(.*/set_coreLength(uint16_t(coreBlocks * perBlock));/' $HOST
    run -1 tilebench check "${PROJECT[@]}" --expect x+y --cores 3 --effort 0.2 --json
    jq -se '.[0].shape == [3 * (65536 - 16) + 1]' <<<"$output"
}

@test "so is an endless loop" {
    sed -i 's|Add(z, x, y, count);|& for (volatile bool spins = count >= 200; spins;) {}|' $KERNEL
    run -1 tilebench "${SEARCH[@]}" --cores 1 --set TILE_NUM=1 --set BUFFER_NUM=1 --time-limit 0.2
    jq -e '.fault == "endless-loop" and .shape == [200]' <<<"$output"
}

@test "the search has several dimensions, and large sizes that get another key" {
    cp -r AddCustom Plain
    keyed 'shape.GetDimNum()'
    run -1 tilebench "${SEARCH[@]}" --expect x+y
    jq -e '.shape == [1, 1]' <<<"$output"
    rm -r AddCustom && mv Plain AddCustom
    keyed 'total > 4000000 ? 2 : 1'
    run -1 tilebench "${SEARCH[@]}" --expect x+y --effort 0.2
    jq -e '.fault == "wrong-result" and .shape[0] > 4000000' <<<"$output"
    run -0 tilebench check "${PROJECT[@]}" --expect x+y --shape 100
    [[ $output == *'No run had the tiling key 2,'* ]]
    tilebench check "${PROJECT[@]}" --expect x+y --shape 100 --json | jq -e '.keys_not_run == [2]'
}

@test "a large estimate is not recommended before it has run on data" {
    sed -i 's|Add(z, x, y, count);|if (BUFFER_NUM == 2) Duplicate(z, T(INFINITY), count); else &|' $KERNEL
    flags=(--ascendc AddCustom --dtype f32 --expect x+y --shape 5600K --cores 4 --estimate --set 'BUFFER_NUM=1,2')
    run -1 --separate-stderr tilebench tune "${flags[@]}" --json
    jq -e '.set.BUFFER_NUM == 1' <<<"$output"
    run -1 tilebench sweep "${flags[@]}" -o run.jsonl
    jq -se 'map(.status // empty) == ["ok", "wrong"]' run.jsonl
}

@test "without a reference, the source as written is one" {
    sed -i 's|Add(z, x, y, count);|if (BUFFER_NUM == 1) Sub(z, x, y, count); else &|' $KERNEL
    run -1 --separate-stderr tilebench tune "${PROJECT[@]}" --shape 8x2048 --estimate --json \
        --set BUFFER_NUM=1,2
    jq -e '.set.BUFFER_NUM == 2 and .uncompared' <<<"$output"
    [[ $stderr == *'no --set'* && $stderr == *'compared with nothing'* ]]
}

@test "a sweep too refuses an output that changes with the cores" {
    sed -i 's|Add(z, x, y, count);|& Adds(z, z, T(GetBlockIdx()), count);|' $KERNEL
    run -1 tilebench sweep "${PROJECT[@]}" --shape 4096 --estimate --set TILE_NUM=1,2 -o run.jsonl
    jq -se 'map(.status // empty) == ["wrong", "wrong"]' run.jsonl
}

@test "a plan counts the cores' uneven shares" {
    tilebench plan "${PROJECT[@]}" --shape 100 --json |
        jq -e '.tiles == 7 and (.imbalance - 0.12 | fabs) < 1e-6'
}

@test "run takes one reference for an output" {
    head -c 64 /dev/zero >zeros.bin
    refused 'two references' run "${PROJECT[@]}" --shape 32 --in zeros.bin,zeros.bin \
        --golden zeros.bin --expect x-y
}

@test "--like derives the shape of weights" {
    run -0 tilebench plan "${PROJECT[@]}" --shape 4x64 --like rms_norm
    [[ $output == *'infeasible: the tiling function refuses it'* ]]
    tilebench plan "${PROJECT[@]}" --shape 4x64 --like add --json | jq -e .block_dim
}

@test "shape inference that wants an output too many stops nothing, but another refusal does" {
    sed -i '/InferShapeContext/,/{/s/{/{ if (context->GetInputShape(0)->GetDim(0) == 7 || !context->GetOutputShape(1)) return ge::GRAPH_FAILED;/' $HOST
    tilebench plan "${PROJECT[@]}" --shape 64 --json | jq -e .block_dim
    refused 'shape inference refuses it' plan "${PROJECT[@]}" --shape 7
}
