#!/usr/bin/env bats
# A plug-in's estimate, from its steps.
load common

setup_file() {
    build_plugin "$ROOT/tests/e2e/fixtures/timed_steps.c" "$BATS_FILE_TMPDIR/timed.so"
}

# on_a_core COMMAND OPERATOR FLAG...
on_a_core() {
    tilebench "$1" --plugin "$BATS_FILE_TMPDIR/timed.so" --op "$2" --dtype f32 --target ascend910b1 \
        --cores 1 --tile 32K --policy balanced "${@:3}"
}

@test "the estimate follows the steps taken, and vector_steps only where there are none" {
    for op in in_one_step in_forty_steps by_pointer; do
        on_a_core plan $op --shape 64G --buffers 1,2 --json
    done >plans
    # A tile is 128 repeats, and a call starts in 20 cycles, at 1850 MHz.
    jq -se '(64 * 1024 * 1024 / 8 / 1850) as $cycle | map(.estimate_us) as [$a, $b, $c, $d, $e, $f]
        | $a > 1.2 * $b and $b < $d / 8 and $c > $d
          and ($d / (40 * 148 * $cycle) - 1 | fabs) < 0.01
          and ($f / (5140 * $cycle) - 1 | fabs) < 0.01
          and (.[1].bottleneck | test("copies in")) and (.[3].bottleneck | test("vector work"))' plans
}

@test "a trace draws the pipes, and two buffers let a copy overlap the vector work" {
    for buffers in 1 2; do
        on_a_core trace in_forty_steps --shape 32K --buffers $buffers >said
        jq '[.traceEvents[] | select(.pid == 2 and .ph == "X")]
            | (map(select(.name == "tb_add")) | [length, .[39].ts]) as [$adds, $first_tile_ends]
            | [$adds, map(select(.name == "tb_copy_in"))[1].ts < $first_tile_ends]' -c trace.json
    done >seen
    [ "$(cat seen)" = "$(printf '[160,false]\n[160,true]')" ]
    grep -q 'estimated: ' trace.json
}
