# shellcheck disable=SC2154  # bats sets stderr
load measuring

@test "tune finds the one fast tile, and saves only what it measured afresh" {
    build_uneven_plugin
    tilebench tune --plugin uneven.so --op fussy --dtype i32 --shape 4K --cores 1 --buffers 2 \
        --policy even,ceil,auto --tile 256..16K,1G --repetitions 7 --min-time 10us --json -o run.jsonl >best.json
    jq -e '.record == "point" and .tile_bytes == 2048 and (.samples_s | length) == 7
        and .margins.even.speedup > 2 and .margins.auto.speedup > 2
        and (.ties | all(.tile == "2048"))' best.json
    points run.jsonl 'map(select(.status == "ok")) | length <= 5 and all(.samples_s | length == 7)'
    points run.jsonl 'any(.status == "infeasible")'
    refused "already exists" tune -o run.jsonl
}

@test "the answer is in words, and its flags name the winner" {
    run -0 --separate-stderr tilebench tune --shape 4K --cores 1 --policy ceil,balanced --tile 1K \
        --buffers 2 "${QUICK[@]}"
    [[ $output == *"best "*"ceil, tile 1 KiB"*GB/s*"over even"*"over auto"*ties* ]]
    [[ $output == *"2 configurations: 1 raced, 1 identical"* ]]
    [[ ${lines[-1]} == *"--shape 4K --cores 1 --policy ceil --tile 1K" ]]
}

@test "a baseline that is infeasible gives its reason, or its nearest candidate" {
    tilebench tune --estimate --dtype f16 --shape 1999,4M --cores 8 --json >best.json
    jq -se '(.[0].margins.even | .reason and (has("speedup") | not))
        and (.[1].margins.even | .tile == "32768" and .speedup >= 1)' best.json
}

@test "a wrong finalist never wins" {
    build_uneven_plugin
    run -1 --separate-stderr tilebench tune --plugin uneven.so --op forgetful --dtype i32 \
        --shape 4K --cores 1 --policy ceil --tile 1K,8K --buffers 2 "${QUICK[@]}" --json
    [[ $stderr == *"element 256"* ]]
    jq -e '.tile_bytes == 1024' <<<"$output"
}

@test "a budget that runs out still gives an answer, and says so" {
    run -0 --separate-stderr tilebench tune --shape 64K --budget 1us --json
    [[ $stderr == *untried* ]]
    jq -e '.status == "ok" and (.samples_s | length) == 3' <<<"$output"
}

@test "by estimate, each target's winner is the exhaustive sweep's" {
    axes=(--estimate --op add --dtype f16 --shape "100K,64M" --target "ascend910a,ascend910b1"
        --policy all --tile "auto,1K..64K" --cores "1..all" --buffers "1,2")
    tilebench sweep "${axes[@]}" -o run.jsonl
    best=$(tilebench tune "${axes[@]}" --json | jq -sc 'map(.estimate_us)')
    points run.jsonl "map(select(.status == \"ok\")) | group_by(.shape, .target)
        | map(map(.estimate_us) | min) == $best"
}

@test "--emit c gives a header that C and C++ can use" {
    target='a"b\??=.ini'
    printf '%s\n' '[SoCInfo]' ai_core_cnt=8 l2_size=1048576 '[AICoreSpec]' ub_size=65536 \
        ubblock_size=32 cube_freq=1000 >"$target"
    tune=(tilebench tune --estimate --dtype f16 --shape "1K,16M" --target "$target")
    "${tune[@]}" --emit c >tuned.h
    cat >use.c <<'END'
#include <stdio.h>
#include "tuned.h"
int main(void) {
    const tilebench_tiling *t = tilebench_find_tiling("add", "f16", 1000000);
    printf("%s %d %d\n", t->target, t->cores_used, (int)t->tile_elements * 2);
    return tilebench_find_tiling("add", "f32", 1) != NULL;
}
END
    expected=$("${tune[@]}" --json | jq -sr 'last | "\(.target) \(.cores_used) \(.tile_bytes)"')
    for compile in "cc -std=c99" "c++ -x c++"; do
        $compile -Wall -Wextra -pedantic -Werror -o use use.c
        run -0 ./use
        [[ $output == "$expected" ]]
    done
}

@test "tune refuses bad input, and says when nothing is feasible" {
    refused "--emit 'py'" tune --emit py
    refused "only one" tune --emit c --json
    refused "--budget '5 days'" tune --budget '5 days'
    refused "of memory" tune --shape 64T
    run -2 --separate-stderr tilebench tune --op nan_to_num --dtype u64 --emit c
    [[ -z $output && $stderr == *infeasible*u64* ]]
}

@test "one round bounds no margin, which is written as compare writes it" {
    tilebench tune --shape 4K --cores 1 --policy ceil --tile 1K --repetitions 1 --min-time 10us \
        --json | jq -e '.margins.even | has("high") and .high == null and .verdict == "unclear"'
}
