#!/usr/bin/env bats
load common

example=(--dtype f16 --shape 1999 --cores 8 --policy balanced --target ascend910b2)

@test "a plan shows its shares, counted figures and estimate" {
    run -0 tilebench plan "${example[@]}"
    grep -E '^ +0-4 +0, 256, \.\.\. +256 ' <<<"$output"
    grep -E '^ +7 +1760 +239 ' <<<"$output"
    [[ $output == *"imbalance 2.5%"*"not measured (uncalibrated"*"bottleneck    the launch"* ]]
}

@test "an estimate owns up to layouts that it does not model" {
    run -0 tilebench plan "${example[@]}" --layout strided
    [[ $output == *"may be low"* ]]
}

@test "JSON has the shares, with the figures beside them" {
    tilebench plan "${example[@]}" --json | jq -e '
        [.op, .dtype, .shape, .target, .policy, .buffers] ==
            ["add", "f16", [1999], "ascend910b2", "balanced", 2] and
        (.cores | map(.length)) == [256, 256, 256, 256, 256, 240, 240, 239] and
        .cores[1] == {start: 256, length: 256, tile: 256, step: 256} and
        .ub_bytes == 3072 and .copies == 24 and .calibrated == false and
        .estimate_us > .estimate_parts_us.launch'
}

@test "the default is auto on all of the target's cores" {
    tilebench plan --target ascend910b3 --shape 64M --json |
        jq -e '.policy == "auto" and (.cores | length) == 40'
}

@test "the host has no estimate" {
    tilebench plan --json | jq -e '.status == "ok" and (has("estimate_us") | not)'
    run -0 tilebench plan --policy dynamic
    [[ $output == *"shared counter"* && $output != *Estimated* ]]
}

@test "the real Add meets its published timings" {
    tilebench plan --dtype f16 --shape 8192x8192 --target ascend910b1 --policy balanced \
        --tile 8K,32K --buffers 1 --json |
        jq -se 'all(.calibrated) and ([.[0].estimate_flushed_us / 307, .[1].estimate_flushed_us / 269] |
                                      all(. > 0.9 and . < 1.1))'
}

@test "several configurations make a table for each target" {
    run -0 tilebench plan --shape 1000 --cores 8 --policy even,ceil --target host,ascend910b1
    [[ $(grep -c '^  even .*infeasible: 1000 elements' <<<"$output") -eq 2 ]]
    [[ $(grep -c '^  policy .*estimate' <<<"$output") -eq 1 ]]
}

@test "an infeasible plan gives its reason and no shares" {
    tilebench plan --dtype f16 --shape 1000 --cores 8 --policy even --json |
        jq -e '.status == "infeasible" and (.reason | test("1000")) and .tile == "auto" and (.cores | type) == "number"'
}

@test "a platform file is a target, and --ub overrides its UB" {
    printf '%s\r\n' '[SoCInfo]' ai_core_cnt=3 vector_core_cnt=6 cube_vector_combine=split \
        l2_size=1048576 '[AICoreSpec]' ub_size=12288 ubblock_size=32 cube_freq=1000 >'my chip.ini'
    tilebench plan --target 'my chip.ini' --ub auto,6K --dtype f16 --tile max --json >plans.json
    jq -se 'map([.cores_used, .cores[0].tile, .calibrated]) == [[6, 1024, false], [6, 512, false]]' \
        plans.json
    tilebench check --plan plans.json
    sed -i /ub_size/d 'my chip.ini'
    refused "no value for ub_size" plan --target 'my chip.ini'
}

@test "a workload that cannot exist is refused, unless another can" {
    refused c64 plan --op less_equal --dtype c64
    tilebench plan --op less_equal --dtype c64,f16 --json | jq -se 'map(.status) == ["infeasible", "ok"]'
}

@test "auto on the host keeps staged tiles short, and plan and sweep agree on that" {
    local axes=(--op add --dtype f32 --shape 256K --policy auto --tile auto --cores 1 --path all)
    tilebench plan "${axes[@]}" --json | jq -s 'map(.tile_bytes)' >planned
    jq -e '.[0] < .[1]' planned
    tilebench sweep "${axes[@]}" --repetitions 1 -o run.jsonl
    jq -s 'map(.tile_bytes // empty)' run.jsonl | diff - planned
}

@test "--inputs must agree with a list that + joins" {
    refused "--inputs is 3, but --shape lists 2 inputs" plan --op stack --shape 8+8 --inputs 3
    refused "--inputs is 2,3, but --dtype lists 3 inputs" plan --op stack --dtype f16+f16+f16 --inputs 2,3
    tilebench plan --op stack --shape 8+8+8 --inputs 3 --json | jq -e '.inputs == 3'
}
