#!/usr/bin/env bats
# What `check` claims of an Ascend C operator, and what it leaves out.
# shellcheck disable=SC2154  # bats sets stderr
load common

KERNEL=AddCustom/op_kernel/add_custom.cpp
HOST=AddCustom/op_host/add_custom.cpp
CHECK=(check --ascendc AddCustom --dtype f16 --effort 0.1)
GUESSED=(check --ascendc "$ROOT/tests/e2e/fixtures/ascendc/Guessed" --effort 0.2 --op)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    tilebench new ascendc AddCustom >/dev/null
    rm AddCustom/spec.py
}

# before_add CODE: puts it on the line of the kernel's Add.
before_add() {
    sed -i "s|Add(z, x, y, count);|$1 &|" $KERNEL
}

line_of() {
    grep -n "$1" $KERNEL | cut -d: -f1
}

@test "sound needs every output compared, and every call run that the compiler kept" {
    sed -i 's|Add(z, x, y, count);|if (count > 100)\nMuls(x, x, T(1), count);\nif (sizeof(T) == 4)\nAbs(x, x, count);\n&|' $KERNEL
    run -0 --separate-stderr tilebench "${CHECK[@]}" --expect x+y --shape 100
    [[ $output == 'add_custom: no fault found in '*"never ran: $KERNEL:$(line_of Muls)" ]]
    tilebench "${CHECK[@]}" --shape 100 --json |
        jq -e --arg line "$KERNEL:$(line_of Muls)" '.outputs_not_compared == ["z"] and .lines_not_run == [$line]'
    tilebench "${CHECK[@]}" --expect x+y --json |
        jq -e '.verdict == "sound" and .outputs_not_compared == [] and .lines_not_run == []'
}

@test "a compared constant leads to the one size that fails, on any number of CPUs" {
    sed -i 's|set_totalLength(total)|set_totalLength(total - (total == 77777))|' $HOST
    run -1 tilebench "${CHECK[@]}" --effort 0.3 --json
    jq -e '.shape == [77777]' <<<"$output"
    cpu=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    [[ $(taskset -c "$cpu" "$BUILD/tilebench" "${CHECK[@]}" --effort 0.3 --json) == "$output" ]]
}

@test "a wrong result gives its coordinates, and the inputs there" {
    run -1 tilebench "${CHECK[@]}" --shape 3x5 --data x=1,1,1,1,1,1,1,4 --data y=2 --expect 'x == 4 ? 0 : x + y'
    [[ $output == *'element 7 of z is 6, but the reference gives 0; that is z[1, 2], where x is 4 and y is 2'* ]]
}

@test "a budget that runs out is reported" {
    tilebench "${CHECK[@]}" --expect x+y --effort 0 --json | jq -e .budget_ran_out
}

@test "a key that a full search never reaches proves nothing, and its lines are named" {
    sed -i 's/, ge::DT_FLOAT}/}/; s/, ge::FORMAT_ND}/}/' $HOST
    before_add 'if (TILING_KEY_IS(7))\nAbs(x, x, count);\n'
    run -2 tilebench check --ascendc AddCustom --expect x+y --effort 0.05 --json
    jq -e --arg line "$KERNEL:$(line_of Abs)" \
        '.status == "unproved" and .keys_not_run == [7] and .lines_not_run == [$line]' <<<"$output"
}

@test "nor does a kernel that moves no data" {
    sed -i 's|GET_TILING_DATA(.*|& return;|' $KERNEL
    run -2 tilebench "${CHECK[@]}" --shape 64 --data z=0
    [[ $output == *'NOT PROVED: no run moved any data'* ]]
}

@test "a tiling function that remembers an earlier call is faulty, unless that does no harm" {
    cat >keeps.h <<'END'
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
inline void Remember(uint64_t &total, uint64_t perBlock)
{
    static uint64_t first = total, firstBlock = perBlock, ragged;
    ragged |= total % 2;
    std::string keep = getenv("KEEP");
    total = keep == "total" ? first : keep == "least" ? std::min(first, total) : total - (keep == "ragged" && ragged);
    total -= keep == "dtype" && perBlock != firstBlock;
}
END
    sed -i '1a #include "../../keeps.h"
        s/uint64_t perBlock = .*/& Remember(total, perBlock);/' $HOST
    while read -r keep served; do
        KEEP=$keep run -1 tilebench check --ascendc AddCustom --dtype f16 --shape 1000 --effort 0 --expect x+y
        [[ $output == *"hint: "*"served $served"*'static or global variable'* ]]
    done <<'END'
total larger
least smaller
ragged larger
dtype smaller
END
    KEEP=nothing tilebench "${CHECK[@]}" --shape 1000 --expect x+y
}

@test "a spec or --shape may have any number of letters" {
    sed -i 's/shape != .*GetStorageShape() ||//' $HOST
    run -1 tilebench "${CHECK[@]}" --shape AxBxCxDxE+FxGxHxIxJ --json
    jq -se '.[0].fault == "out-of-bounds"' <<<"$output"
}

@test "every chip of the prototype is tried, and other cores with a reference" {
    sed -i 's/AddConfig("ascend910b")/&.AddConfig("ascend910_95").AddConfig("ascend000")/' $HOST
    run -0 --separate-stderr tilebench "${CHECK[@]}" --expect x+y --shape 1000
    [[ $output == *'runs on ascend910b2, ascend'* && $stderr == *'not checked for ascend000'* ]]
    sed -i 's/SetBlockDim(.*/SetBlockDim(std::min<uint64_t>(CeilDiv(total, coreBlocks * perBlock), platform.GetCoreNumAiv() == 3 ? 2 : 99));/' $HOST
    run -1 tilebench "${CHECK[@]}" --expect x+y --shape 1000 --target ascend910b2
    [[ $output == *'error[gap]'*'--cores 3 '* ]]
}

@test "a rule for the sizes that pass must withstand larger ones" {
    sed -i 's|set_totalLength(total)|set_totalLength(total - (shape.GetDim(0) % 2))|' $HOST
    run -1 tilebench "${CHECK[@]}" --shape MxN --json
    jq -se '.[0].sound_when == "M is a multiple of 2"' <<<"$output"
    sed -i 's|(shape.GetDim(0) % 2)|(shape.GetDim(0) % 2 \|\| total > 20000)|' $HOST
    run -1 tilebench "${CHECK[@]}" --shape MxN --json
    jq -se '.[0].sound_when != "M is a multiple of 2"' <<<"$output"
}

@test "a failure on guessed shapes is not proved, and what passes is named" {
    run -2 tilebench "${GUESSED[@]}" pair_sum
    [[ $output == *'NOT PROVED'*'shapes = "Mx2"' ]]
    run -0 tilebench "${GUESSED[@]}" pair_sum --shape Mx2
    run -2 tilebench "${GUESSED[@]}" row_sum
    [[ $output == *'hint: InferShape copies'*'--shape MxN+M replaces it'* ]]
    run -1 tilebench "${GUESSED[@]}" row_sum --shape 4x64
    [[ $output == *'hint: InferShape copies'* ]]
}

@test "a guess counts where it reaches code of its own" {
    run -0 tilebench "${GUESSED[@]}" add_bias --expect 'x + bias'
    run -1 tilebench "${GUESSED[@]}" add_bias --expect 'x + bias' --cxxflags -DFIRST_BIAS_ONLY --json
    jq -e '.flags | contains("--shape 2x2+2 ")' <<<"$output"
}

@test "each fault is reported once, can be waived, and is a JUnit case" {
    sed -i 's/TPosition::VECOUT/TPosition::VECIN/; s/Add(z, x, y/Sub(z, x, y/' $KERNEL
    mv AddCustom 'A<&>'
    KERNEL='A<&>/op_kernel/add_custom.cpp'
    check=(check --ascendc 'A<&>' --dtype f16 --shape 1000 --effort 0 --expect x+y)
    run -1 tilebench "${check[@]}" --json --junit out.xml
    jq -se 'map(.fault) | unique == ["race", "wrong-result"]' <<<"$output"
    jq -se 'map([.fault, .line]) | length == (unique | length)' <<<"$output"
    python3 -c 'import sys, xml.dom.minidom as x
failures = x.parse("out.xml").getElementsByTagName("failure")
assert len(failures) == int(sys.argv[1]) and "A<&>/op_kernel" in failures[0].firstChild.data' ${#lines[@]}
    run -1 tilebench "${check[@]}"
    run -1 bash -c "$(sed -n '/error.wrong-result/,$s/.*see it: //p' <<<"$output" | head -1)"
    [[ $output == *'error[wrong-result]'* ]]

    printf '\xef\xbb\xbf# known\r\n\r\nrace add_custom.cpp  # why\r\ngap custom.cpp:1\r\n' >'A<&>/waivers.txt'
    run -1 --separate-stderr tilebench "${check[@]}" --json
    jq -se 'map(.fault) == ["wrong-result"]' <<<"$output"
    [[ $stderr == *'waivers.txt:4: the waiver of gap is unused'* ]]
    printf 'race\nwrong-result op_kernel/add_custom.cpp:%d\n' "$(jq .line <<<"$output")" >both
    run -0 tilebench "${check[@]}" --waivers both
    [[ $output == *'2 waivers of both hid faults'* ]]
    echo 'race add_custom.cpp:top' >bad
    refused 'bad:1: a waiver is' "${check[@]}" --waivers bad
    refused 'cannot read none' "${check[@]}" --waivers none
    refused 'both' "${check[@]}" --waivers both --junit both
}

@test "plans and policies are JUnit cases too" {
    tilebench check --policy balanced --op add --dtype f16 --cores 1 --target host --shape 100 --junit out.xml
    grep -q 'failures="0" errors="0"' out.xml
    grep -q 'name="plan 1"' out.xml
}

@test "an attribute with no default is guessed, and a failure then proves nothing" {
    fixtures=$ROOT/tests/e2e/fixtures/ascendc
    run -0 tilebench check --ascendc "$fixtures/Several" --op affine --dtype f32 --effort 0.02
    [[ $output == *'no default for k, so a few values are guessed'*'no fault found'* ]]
    run -2 tilebench check --ascendc "$fixtures/Meant" --op scatter --effort 0.02
    [[ $output == *'NOT PROVED'*'--attr segments='* ]]
    run -2 tilebench check --ascendc "$fixtures/Several" --op affine --expect x --effort 0.02
    [[ $output == *'give --attr k='* ]]
}

@test "each way through a kernel gets each kind of data" {
    before_add 'if (count == 45)\nMaxs(x, x, T(-100), count);\n'
    run -1 tilebench "${CHECK[@]}" --expect x+y --cores 1 --set TILE_NUM=1 --effort 0.2 --json
    jq -se '.[0].flags | test("--data-kind (negative|large)")' <<<"$output"
}

@test "a fault that needs other data can be repeated, gets no rule on sizes, and shows in one element" {
    before_add 'Muls(x, x, T(256), count); Muls(x, x, T(1.f / 256), count);'
    run -1 tilebench "${CHECK[@]}" --expect x+y --shape MxN
    [[ $output == *'may overflow'*'data: '* && $output != *'sound when'* ]]
    run -1 bash -c "$(sed -n '/see it: /{s///p;q}' <<<"$output")"
    run -1 tilebench "${CHECK[@]}" --expect x+y --shape 1
}

@test "the smallest failing case has no more dimensions than its fault needs" {
    sed -i 's|^    uint64_t total = .*|&\n    total /= total \&\& shape.GetDimNum() > 2 ? shape.GetDim(1) : 1;|' $HOST
    printf 'shapes = "...xN"\ndef reference(x, y): return x + y\n' >AddCustom/spec.py
    run -1 tilebench "${CHECK[@]}"
    [[ $output == *'a shape of 1x2x1:'* ]]
}

@test "a rule's bound is the last size that passes" {
    before_add 'if (count > 1000) return;'
    run -1 tilebench "${CHECK[@]}" --expect x+y --shape N --cores 1 --set TILE_NUM=1
    [[ $output == *'sound when N is at most 1000.'* ]]
}

@test "a case's output is not taken for an input that it lacks" {
    jq '.[0].input_desc |= .[:1]' AddCustom/cases.json >short.json
    run -1 tilebench test --ascendc AddCustom short.json
    [[ $output == *'the case has 1 input, but add_custom takes x+y'* ]]
}

@test "each dimension by itself passes 16 bits" {
    sed -i 's/uint64_t total = .*/uint64_t total = uint16_t(shape.GetDim(0)) * shape.GetDim(1);/' $HOST
    run -1 tilebench "${CHECK[@]}" --expect x+y --shape MxN --effort 0.3 --json
    jq -se 'any(.shape[0] > 65535 and .shape[0] < 70000)' <<<"$output"
}
