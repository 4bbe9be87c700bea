#!/usr/bin/env bats
# The code that tune writes.
load common

set -o pipefail

@test "--emit c never gives a row that is infeasible at the length asked" {
    tilebench tune --estimate --target ascend910b2 --dtype f16 --shape 96K --policy even --emit c >tuned.h
    cat >use.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include "tuned.h"
int main(int argc, char **argv) {
    const tilebench_tiling *t = tilebench_find_tiling("add", "f16", atol(argv[argc - 1]));
    printf("--policy %s --cores %d --tile %d --buffers %d\n", t->policy, t->cores,
           (int)t->tile_bytes, t->buffers);
}
END
    cc use.c -o use
    [[ $(./use 98304) == "--policy even "* ]]
    for length in 1 1999 98304 98305 70000001; do
        read -ra flags < <(./use $length)
        tilebench plan --target ascend910b2 --dtype f16 --shape $length "${flags[@]}" --json |
            jq -e '.status == "ok"'
    done
}

@test "--emit c looks up one kind of call, and says so" {
    run -0 --separate-stderr tilebench tune --estimate --op cast --dtype f16 --out-dtype i8,f32 \
        --shape 64M --policy auto --emit c
    # shellcheck disable=SC2154  # bats sets it
    [[ $stderr == *"serves only the first"* ]]
    grep -E -e '--out-dtype i8 .*", 1, 0, 1},' <<<"$output"
    grep -E -e '--out-dtype f32 .*", -1, 0, 1},' <<<"$output"
    tilebench tune --estimate --op softmax --shape 4096x8 --policy auto --emit c | grep -F '", 0, 8, 1},'
}

@test "--emit ascendc refuses a broadcast, and names the inputs that need none" {
    run -0 tilebench tune --shape 1024x64+64 --emit ascendc
    [[ $output == *"set TUNED_WHOLE_INPUTS to 0x1"*"TUNED_WHOLE_INPUTS = 0x3;"* ]]
}

@test "a recommended tile has a size" {
    run -0 tilebench tune --estimate --target ascend910b2 --shape 1M --policy balanced --tile auto
    grep -E '^  best .* [0-9.]+ Ki?B' <<<"$output"
    grep -E '^  flags .*--tile [0-9]' <<<"$output"
}

@test "--emit ascendc follows the winner at a tuned length, and covers all others" {
    tilebench tune --op less_equal --dtype f16,f32 --shape 1M --cores 5 --tile 2K --emit ascendc >tiling.h
    grep -F 'REGISTER_TILING_DATA_CLASS(LessEqualCustom, LessEqualCustomTilingData)' tiling.h
    grep -E 'DT_FLOAT16, [0-9]+, 5, 1024, 512}, // tuned at 1048576' tiling.h
    [[ $(grep -c 'DT_FLOAT.*UINT64_MAX' tiling.h) -eq 2 ]]
}

@test "calls that share a first dtype share rules that suit them all" {
    tilebench tune --op cast --dtype f16 --out-dtype u8,f32 --tile max --cores 8 --emit ascendc >tiling.h
    # The longest tile that fits with an f32 output, on bursts of a u8 one.
    grep -E 'DT_FLOAT16, [0-9]+, 8, 16384, 512}, // tuned' tiling.h
}

@test "--emit ascendc prints nothing that it cannot prove" {
    refused "one operator" tune --op add,mul --emit ascendc
    refused "one chip" tune --target ascend910b2,ascend910b4 --emit ascendc
    refused "one chip" tune --target host --emit ascendc
    refused "length alone" tune --op stack --emit ascendc
    refused "contiguous inputs" tune --shape 64x64 --layout broadcast --emit ascendc
    refused "not a name" tune --emit ascendc --class 'A);'
    refused "needs --emit ascendc" tune --class A
}

@test "the emitted function builds in a project, and its kernel is right at any length" {
    own_cache
    tilebench new ascendc my_add
    tilebench tune --dtype f16 --shape 64K,4096x64+64 --cores 5 --tile 2K --emit ascendc --class MyAdd \
        >my_add/op_host/my_add_tiling.h
    sed -i 's/optiling::TilingFunc/optiling::TunedTilingFunc/' my_add/op_host/my_add.cpp
    project=(--ascendc my_add --expect 'x + y' --dtype f16)
    tilebench check "${project[@]}" --shape 1,1999,64K,3000001
    tilebench plan "${project[@]}" --shape 64K --json | jq -e '.cores_used == 5'
    tilebench plan "${project[@]}" --shape 4096x64+64 --json | jq -e '.status == "infeasible"'
}

@test "a case file's workloads are tuned as a sweep takes them" {
    axes=(--cases "$ROOT/tests/e2e/fixtures/cases.json" --estimate --target ascend910b2)
    tilebench sweep "${axes[@]}" -o run.jsonl
    tilebench tune "${axes[@]}" --json | jq -se --slurpfile run run.jsonl '
        def workloads: map(select(.status == "ok") | [.op, .dtype, .shape]) | unique;
        length > 1 and workloads == ($run | workloads)'
}
