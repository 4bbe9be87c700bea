#!/usr/bin/env bats
# Nothing that users' code does ends a command, or spoils another point's verdict.
# shellcheck disable=SC2154  # bats sets stderr
load common

SOURCE=$BATS_TEST_DIRNAME/fixtures/unruly.c
QUICK=(--repetitions 3 --min-time 2ms --dtype f32 --cores 1 -o run.jsonl --force)
UNRULY=(--plugin "$BATS_FILE_TMPDIR/unruly.so" --op unruly --policy balanced --tile auto)
ADD=(--ascendc AddCustom --expect 'x + y')

setup_file() {
    build_plugin "$SOURCE" "$BATS_FILE_TMPDIR/unruly.so"
}

# site NAME: the line whose comment is NAME.
site() {
    echo "unruly.c:$(grep -n "// $1$" "$SOURCE" | cut -d: -f1):"
}

# only_64_is_wrong TEXT...: its points are, each for a reason with one of these texts; 128's are ok.
only_64_is_wrong() {
    jq -se 'map(select(.status and .status != "infeasible")) |
        (map([.shape[0], .status]) | unique == [[64, "wrong"], [128, "ok"]]) and
        ([$ARGS.positional[] as $text | any(.reason // "" | contains($text))] | all)' \
        --args "$@" <run.jsonl
}

# add_to_kernel CODE: a template project, with this code at the start of its kernel.
add_to_kernel() {
    tilebench new ascendc AddCustom >/dev/null
    sed -i "s|^    GET_TILING_DATA.*|& $1|" AddCustom/op_kernel/*.cpp
    LINE=$(grep -n GET_TILING_DATA AddCustom/op_kernel/*.cpp | cut -d: -f1)
}

@test "a plug-in's kernel that fails on its 21st call is a wrong point, at its line" {
    run -1 tilebench sweep "${UNRULY[@]}" "${QUICK[@]}" --shape 64,128 --attr call=21 \
        --attr how=1,how=2,how=3,how=4,how=5,how=6,how=7
    only_64_is_wrong "$(site SEGFAULT) error[crash]" "$(site EXIT) error[crash]" "$(site ABORT)" \
        "$(site OVERFLOW)" "$(site SPIN) error[endless-loop]" "called exit(0)" Killed
    run -1 tilebench tune "${UNRULY[@]}" "${QUICK[@]}" --shape 64,128 --attr call=21,how=1
    only_64_is_wrong "$(site SEGFAULT)"
}

@test "a kernel that stops working while it is timed is a wrong point" {
    run -1 tilebench sweep "${UNRULY[@]}" "${QUICK[@]}" --shape 64,128 --attr call=21,how=8
    only_64_is_wrong "but the reference gives"
    add_to_kernel 'static int calls; if (tilingData.totalLength == 64 \&\& ++calls >= LAST) return;'
    run -1 tilebench sweep "${ADD[@]}" "${QUICK[@]}" --shape 64,128 --cxxflags -DLAST=21
    only_64_is_wrong wrong-result
    run -1 tilebench sweep "${ADD[@]}" "${QUICK[@]}" --shape 64,128 --cxxflags -DLAST=2 --cores 2
    only_64_is_wrong "when it is launched again"
}

@test "an Ascend C kernel that crashes on its 21st call is a wrong point, at its line" {
    add_to_kernel 'static int calls; if (tilingData.totalLength == 64 \&\& ++calls == 21) abort();'
    for command in sweep tune; do
        run -1 tilebench $command "${ADD[@]}" "${QUICK[@]}" --shape 64,128
        only_64_is_wrong "add_custom.cpp:$LINE: error[crash]"
    done
}

@test "a plug-in's reference, inference or policy is no different" {
    run -1 tilebench sweep "${UNRULY[@]}" "${QUICK[@]}" --shape 64,128 --attr how=1,how=3,where=1,where=2
    only_64_is_wrong "$(site SEGFAULT) error[crash]: the reference crashed" \
        "$(site SEGFAULT) shape inference crashed" "shape inference called exit(0)"
    run -1 tilebench check "${UNRULY[@]}" --attr how=2,where=2
    [[ $output == *"shape of 64:"*"shape inference called exit(0)"* ]]
    jq -n '{type: "float", shape: [64]} as $t | [{case_name: "One", op: "unruly", input_desc: [$t],
        output_desc: [$t], attr: [{name: "how", type: "int", value: 2},
                                  {name: "where", type: "int", value: 2}]}]' >case.json
    for command in test "sweep --cases"; do
        # shellcheck disable=SC2086  # a command and its flag
        run -1 tilebench $command case.json --plugin "$BATS_FILE_TMPDIR/unruly.so"
        [[ $output == *"shape inference called exit(0)"* ]]
    done
    local policy=(--plugin "$BATS_FILE_TMPDIR/unruly.so" --op add --policy unruly --tile auto)
    POLICY_FAULT=2 run -1 tilebench sweep "${policy[@]}" "${QUICK[@]}" --shape 64,128
    only_64_is_wrong "$(site EXIT) unruly called exit(0)"
    for how in 2 3 5; do
        POLICY_FAULT=$how run -1 tilebench check "${policy[@]}" --dtype f32 --cores 1
        [[ $output == *"shape of 64:"*"error[crash]"* ]]
    done
}

@test "one launch's static variables and damage do not reach the next one's verdict" {
    add_to_kernel 'static uint64_t first = tilingData.totalLength; if (first != tilingData.totalLength) abort();'
    tilebench sweep "${ADD[@]}" "${QUICK[@]}" --shape 64,128
    tilebench tune "${ADD[@]}" "${QUICK[@]}" --shape 64,128
    rm -r AddCustom
    add_to_kernel 'if (tilingData.totalLength == 8) setenv("SPOILT", "", 1); else if (getenv("SPOILT")) return;'
    run -0 tilebench check "${ADD[@]}" --dtype f32 --cores 1 --shape 8,16
    [[ $output == *"passed in a new process"*"is sound in "* ]]
}

@test "the worker starts once, and ends with the command" {
    local policy=(--plugin "$BATS_FILE_TMPDIR/unruly.so" --op add --policy unruly --tile auto)
    run -0 --separate-stderr tilebench sweep "${policy[@]}" "${QUICK[@]}" --shape 64,128,256
    [[ $(grep '^process' <<<"$stderr" | sort -u | wc -l) == 1 ]]
    for signal in INT KILL; do
        # As at a terminal, the whole group gets an INT.
        setsid env --default-signal tilebench sweep "${policy[@]}" --layout transposed,contiguous \
            --dtype f32 --shape 64 --cores 1 --min-time 10 -o $signal.jsonl 2>$signal.txt 3>&- &
        until grep -qs infeasible $signal.jsonl; do sleep 0.02; done
        if [[ $signal == INT ]]; then kill -INT -- -$!; else kill -KILL $!; fi
        wait $! || (($? > 128))
        worker=$(sed -n '/^process /{s///p;q}' $signal.txt)
        timeout 5 sh -c "while grep -qs '^State:.[^Z]' /proc/${worker:?}/status; do sleep 0.02; done"
        jq -se 'map(.status // empty) == ["infeasible"]' $signal.jsonl
    done
}

@test "memory that tilebench lacks is no fault of the kernel" {
    if ldd "$BUILD/tilebench" | grep -q asan; then skip "ASan needs more addresses than this"; fi
    tilebench new ascendc AddCustom
    ulimit -v 8000000
    tilebench sweep "${ADD[@]}" "${QUICK[@]}" --shape 1M
    run -0 tilebench check "${ADD[@]}" --dtype f32 --cores 1 --effort 0.1
    [[ $output == *'not fully checked'*memory* && $output != *FAULTY* ]]
    refused memory plan "${ADD[@]}" --dtype f32 --shape 4G
}

@test "nor is a form of a call that it lacks" {
    add_to_kernel 'TPipe p; TBuf<> b; p.InitBuffer(b, 256); auto t = b.Get<float>(); Duplicate(t, 1.f, 64); SoftMax(t, t, SoftMaxTiling());'
    for command in check plan "sweep --estimate" tune trace; do
        # shellcheck disable=SC2086  # a command and its flag
        run -2 tilebench $command "${ADD[@]}" --dtype f32 --shape 64 --cores 1
        [[ $output == *"add_custom.cpp:$LINE: SoftMax"* && $output != *FAULTY* ]]
    done
}
