#!/usr/bin/env bats
# The arithmetic steps, as a plug-in takes them.
# shellcheck disable=SC2030,SC2031  # bats sets output
load common

export TILEBENCH_PLUGIN_PATH=$BATS_FILE_TMPDIR
WORKLOAD=(--op steps --shape 1999 --policy balanced --cores 2)

setup_file() {
    build_plugin "$BATS_TEST_DIRNAME/fixtures/step_ops.c" "$BATS_FILE_TMPDIR/steps.so"
}

@test "a kernel made of every step is sound on both paths" {
    run -0 tilebench check "${WORKLOAD[@]}" --dtype f32
    [[ $output == *"the kernel is sound"* ]]
    tilebench sweep "${WORKLOAD[@]}" --dtype f32 --path staged,direct --repetitions 3 -o run.jsonl
}

# faulty DTYPE FAULT TEXT
faulty() {
    run -1 tilebench check "${WORKLOAD[@]}" --dtype "$1" --attr "fault=$2"
    [[ $output == *step_ops.c:[0-9]*"$3"* ]]
}

@test "checked execution names the step that is misused" {
    faulty f32 1 "error[unknown-step]"
    faulty f32 2 "tb_sum_of: reads element 0"
    faulty f32 3 "tb_exp: the destination has"
    faulty i32 0 "tb_max_of: does not take i32"
}
