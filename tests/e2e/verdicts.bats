#!/usr/bin/env bats
# Every command that runs a kernel must reach the same verdict on it.
# shellcheck disable=SC2154  # bats sets stderr
load common

export TILEBENCH_PLUGIN_PATH=$BATS_FILE_TMPDIR
QUICK=(--repetitions 2 --min-time 10us)

setup_file() {
    build_plugin "$BATS_TEST_DIRNAME/fixtures/deceptive.c" "$BATS_FILE_TMPDIR/deceptive.so" -lm
}

# write_case OP [JQ]: one case on 256 floats, changed by the jq filter.
write_case() {
    jq -n --arg op "$1" '{type: "float", shape: [256]} as $t |
        [{case_name: "One", op: $op, input_desc: [$t], output_desc: [$t]} | '"${2:-.}]" >case.json
}

# everywhere STATUS TEXT OP [FLAG...]: each command exits so on 256 floats, and says the text.
everywhere() {
    local wanted=-$1 text=$2 op=$3 command
    local tiling=(--default policy=balanced --cores 2 --tile 256 --buffers 2 "${@:4}")
    write_case "$op" '.error_threshold = [0, 0]'
    python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("256f", *range(1, 257)))' >x.bin
    for command in check trace "run --in x.bin" "tune ${QUICK[*]}" \
        "sweep ${QUICK[*]} -o run.jsonl --force" "test case.json"; do
        local workload=(--op "$op" --dtype f32 --shape 256)
        [[ $command != test* ]] || workload=()
        # shellcheck disable=SC2086  # several words
        run "$wanted" tilebench $command "${workload[@]}" "${tiling[@]}"
        echo "$command: $output"
        [[ $output == *"$text"* ]]
    done
}

@test "a kernel that changes its input is wrong, unless that is only the UB's copy" {
    everywhere 1 "changed an input" clears_input --path direct
    everywhere 0 "" clears_input --path staged
    run -1 tilebench check --op clears_input --dtype f32 --policy balanced --target host
    [[ $output == *"shape of 1:"*"error[input-changed]"* ]]
    run -1 bash -c "$(sed -n 's/.*see it: //p' <<<"$output")"
    [[ $output == *"error[input-changed]"* ]]
}

@test "the direct path is run where it is asked for" {
    everywhere 1 "" wrong_if_direct --path direct
    everywhere 0 "" wrong_if_direct --path staged
}

@test "an output that is never written fails, however near 0 or narrow the right values are" {
    for op in writes_nothing skips_last; do
        for type in float int8 uint8; do
            write_case $op "(.. | objects | select(.type)) += {type: \"$type\", shape: [4097]} |
                .input_desc[0].value_range = [0, 0.001] | .error_threshold = [1, 1]"
            for flag in --checked --path={staged,direct}; do
                run -1 tilebench test case.json --tile 256 --cores 1 "$flag"
            done
        done
    done
}

@test "a cast on the way out does not hide what was never written" {
    write_case only_false '.error_threshold = [0, 0]'
    run -1 tilebench test case.json
    run -1 tilebench check --op only_false --dtype f32 --shape 256 --out-dtype f32
    write_case skips_last '(.. | .shape? // empty) = [4097] | .input_desc[0].type = "int8" |
        .error_threshold = [0.01, 0.05]'
    run -1 tilebench test case.json --tile 256 --cores 1
    [[ $output == *"never written"* ]]
}

@test "a policy that changes its answer is faulty, whichever call it changes at" {
    write_case NanToNum
    local point=(--policy changes --cores 2 --tile auto)
    CALLS=99 run -0 tilebench test case.json "${point[@]}"
    for calls in 1 2; do
        CALLS=$calls run -1 tilebench test case.json "${point[@]}"
        [[ $output == *"impure"*"pure function"* ]]
    done
    for calls in 1 2 3 4; do
        CALLS=$calls run -1 tilebench sweep --op add --dtype f32 --shape 256 "${point[@]}" \
            "${QUICK[@]}" -o run.jsonl --force
    done
    CALLS=1 run -1 tilebench check --shape 256 "${point[@]}"
}

@test "a check that proves nothing exits 2" {
    run -2 tilebench check --tile 1G --dtype f16 --cores 1
    run -2 tilebench check --policy balanced,dynamic --target ascend910b2 --dtype f16 --cores 1
    TILEBENCH_PLUGIN_PATH="" run -0 tilebench check --policy all --target ascend910b2 --dtype f16 --cores 1
    run -2 tilebench check --op add,div --dtype i8 --shape 64
}

@test "an infeasible or faulty tiling does not meet a case that expects to fail" {
    write_case NanToNum '.expect = "failed"'
    run -1 tilebench test case.json --policy dynamic --target ascend910b2
    [[ $output == *"the tiling kept it from running"* ]]
    run -1 tilebench test case.json --policy two_cores --cores 1
    run -0 tilebench test case.json --op writes_nothing
}

@test "a kernel that writes only NaN is wrong, though special data has a NaN in every row" {
    everywhere 1 "" nan_softmax --rtol 1
    run -1 tilebench check --op nan_logs --dtype f32 --shape 256
    write_case nan_logs '.input_desc[0].value_range = [-2, -1]'
    run -0 tilebench test case.json
    [[ $output == *"mostly NaN, which proves little"* ]]
}

@test "cores that share a buffer are wrong even where they never meet" {
    everywhere 1 "keeps tensor data in static memory" static_scratch --threads 1
    everywhere 1 "Computes overlap" heap_scratch --threads 1
    everywhere 1 "Computes overlap" wiped_scratch --threads 1 --path direct
    everywhere 0 "" own_scratch
    everywhere 0 "" disjoint_scratch
}

@test "--rtol and --atol replace the operator's tolerance in every command" {
    everywhere 1 "" nearly
    everywhere 0 "" nearly --rtol 1e-3
    everywhere 1 "" nearly --atol 1e-6
    write_case nearly
    run -0 tilebench test case.json
    run -1 tilebench test case.json --rtol 0
}

@test "a policy or a kernel that never returns is a wrong point" {
    for op in endless blocks; do
        tilebench sweep --op $op --dtype f32 --shape 64 --cores 1 --policy balanced --tile 64,auto \
            "${QUICK[@]}" -o $op.jsonl 3>&- &
    done
    run -1 tilebench sweep --op add --dtype f32 --shape 64..1K --policy never,balanced --tile auto \
        --cores 1 "${QUICK[@]}" -o run.jsonl
    jq -se '.[1:] | map(select(.status) | [.policy, .status]) | unique ==
        [["balanced", "ok"], ["never", "wrong"]]' run.jsonl
    wait
    jq -se 'map(select(.status) | .reason | test("deceptive.c:[0-9]+: error.endless-loop")) ==
        [true, true, true, true]' endless.jsonl blocks.jsonl
    everywhere 1 "the kernel called exit(0)" quits
}

@test "a kernel that calls exit(0) on several threads at once is wrong, and that is said once" {
    head -c 1024 /dev/zero >x.bin
    run -1 tilebench run --op quits --dtype f32 --shape 256 --in x.bin --policy balanced --cores 4 \
        --threads 4 --tile 256
    [[ $(grep -o "called exit(0)" <<<"$output") == "called exit(0)" ]]
}

@test "tune takes a policy with a fixed number of cores" {
    run -0 --separate-stderr tilebench tune --shape 256 --policy two_cores --tile auto --cores 1,2 \
        "${QUICK[@]}" --json
    jq -e '.cores == 2' <<<"$output"
}

@test "an attribute has the same whole part in every command" {
    build_plugin "$BATS_TEST_DIRNAME/fixtures/shift.c" shift.so
    head -c 32 /dev/zero >x.bin
    tilebench run --plugin shift.so --op shift --dtype f32 --shape 8 --in x.bin --attr dim=2.5 --out y.bin
    [[ $(od -An -N4 -tf4 y.bin) == *" 2" ]]
}

@test "check and list write JSON" {
    run -1 tilebench check --op clears_input --dtype f32 --policy balanced --target host --json
    jq -se 'map(.status) == ["ok", "wrong"] and .[0].plans > 0 and
        (.[1] | .op == "clears_input" and .fault == "input-changed" and .shape == [1])' <<<"$output"
    run -1 tilebench check --policy two_cores --cores 1 --dtype f16 --json
    jq -e '.fault == "too-many-cores" and .shape == [2]' <<<"$output"
    run -2 tilebench check --policy dynamic --target ascend910b2 --dtype f16 --json
    jq -e '.status == "infeasible" and (.reason | test("host"))' <<<"$output"
    run -0 tilebench check --op add --shape 8x4+4 --dtype f32+bf16 --json
    jq -se '.[0].shapes == [[8, 4], [4]] and .[0].dtypes == ["f32", "bf16"] and .[1].runs == 2' <<<"$output"
    head -n 1 <<<"$output" | tilebench check --plan -
    tilebench list --json | jq -se '(map(.record) | unique) == ["dtype", "op", "policy", "target"] and
        any(.name == "add" and .attrs == {alpha: 1}) and any(.name == "ascend910b2" and .cores == 48)'
}

@test "no other output replaces a run file, and sweeps that start together get their own" {
    local sweep=(tilebench sweep --op add --dtype f32 --shape 64 --policy balanced --tile auto --cores 1 "${QUICK[@]}")
    "${sweep[@]}" &
    "${sweep[@]}" &
    "${sweep[@]}"
    wait
    local runs=(tilebench-*.jsonl)
    [[ ${#runs[@]} -eq 3 ]]
    jq . "${runs[0]}" >pretty.json
    write_case NanToNum
    head -c 32 /dev/zero >x.bin
    for file in "${runs[0]}" pretty.json; do
        cp "$file" kept
        refused "would overwrite a run file" trace --shape 64 -o "$file"
        refused "would overwrite a run file" test case.json --report "$file"
        refused "would overwrite a run file" run --op nearly --dtype f32 --shape 8 --in x.bin --out "$file"
        cmp "$file" kept
    done
    refused "would overwrite the input" trace --cases case.json -o case.json
    refused "already exists" "${sweep[@]:1}" --dry-run -o "${runs[0]}"
    refused "cannot write no/run.jsonl" "${sweep[@]:1}" --dry-run -o no/run.jsonl
    run -0 "${sweep[@]}" --dry-run -o new.jsonl
    [[ $output == *"run file: new.jsonl"* && ! -e new.jsonl ]]
}

@test "runs pair up though the best instruction set and the machine's record have changed" {
    tilebench sweep --estimate --op add --dtype f16 --shape 4K --policy balanced --cores 8 -o new.jsonl
    jq -c 'if .isa then .isa = "older" else del(.machine.l1_bytes) end' new.jsonl >old.jsonl
    run -0 tilebench compare old.jsonl new.jsonl --fail-on-regression 1
    [[ $output != *"differ in"* ]]
}

@test "lint refuses an include that points up" {
    mkdir docs && cp "$ROOT/docs/architecture.md" docs && cp -r "$ROOT"/{bench,kernels,tiling} .
    "$ROOT/scripts/check-layers.sh" .
    echo '#include "bench/cli/cli.h"' >bench/trial/up.h
    run -1 "$ROOT/scripts/check-layers.sh" .
    mkdir bench/extra && rm bench/trial/up.h
    run -1 "$ROOT/scripts/check-layers.sh" .
    rmdir bench/extra && echo '#include "kernels/rows/rows.h"' >kernels/model/up.h
    run -1 "$ROOT/scripts/check-layers.sh" .
    [[ $output == *"kernels/model/ may include only the layers below it" ]]
    mkdir kernels/extra && rm kernels/model/up.h
    run -1 "$ROOT/scripts/check-layers.sh" .
    [[ $output == "kernels/extra/ has no place"* ]]
}
