#!/usr/bin/env bats
# The chips' rules that depend on a flag or a prototype, and what a launch reports besides one fault.
load common

KERNELS=$ROOT/tests/e2e/fixtures/ascendc

setup_file() {
    tilebench cxx -O0 "$KERNELS/faults.asc" -o "$BATS_FILE_TMPDIR/faults"
}

# with_sum CODE: a copy of a sound project, with this in place of its Add.
with_sum() {
    cp -r "$KERNELS/EqualShares" P
    sed -i "s/Add(sum, a, b, tile);/$1/" P/op_kernel/add_custom.cpp
}

@test "what may be sound on the chip is only a warning" {
    run -0 "$BATS_FILE_TMPDIR/faults" doubtful mended warned
    [[ $output == *'warning[overlap]'*Tanh*'warning[deadlock]'*'a queue may hold'*'warning[queue]'* ]]
}

@test "a launch goes on, and names each mistake once" {
    run -1 "$BATS_FILE_TMPDIR/faults" three_mistakes
    [ "$(grep -o 'error\[.*\]' <<<"$output" | xargs)" = 'error[race] error[buffer-too-small] error[uninitialised]' ]
}

@test "without the compiler's ordering, vector and scalar calls need their own" {
    cat >k.cpp <<'CPP'
#include "kernel_operator.h"
using namespace AscendC;
void unordered(int missing) {
    LocalTensor<float> x(TPosition::VECCALC, 0, 64);
    Duplicate(x, 1, 64);
    if (missing != 1)
        PipeBarrier<PIPE_V>();
    Mul(x, x, x, 64);
    if (missing != 2)
        SetFlag<HardEvent::V_S>(0), WaitFlag<HardEvent::V_S>(0);
    x.SetValue(0, x.GetValue(1));
    if (missing != 3)
        SetFlag<HardEvent::S_V>(0), WaitFlag<HardEvent::S_V>(0);
    Abs(x, x, 64);
}
int main(int, char **argv) { unordered<<<1, nullptr, nullptr>>>(atoi(argv[1])); }
CPP
    tilebench cxx -O0 --cce-auto-sync=off k.cpp -o k
    run -0 ./k 0
    [ -z "$output" ]
    for missing in 1 2 3; do
        run -1 ./k $missing
        [[ $output == "k.cpp:$((5 + 3 * missing)): error[race]"* && ${#lines[@]} -eq 2 ]]
    done
    tilebench cxx -O0 --cce-auto-sync k.cpp -o k
    for missing in 1 2 3; do ./k $missing; done
}

@test "a project's CMake file turns the ordering off, for the operators that it names" {
    with_sum 'Abs(sum, a, tile); Add(sum, a, b, tile);'
    check=(tilebench check --ascendc P --shape 8x2048 --like add)
    printf '# --cce-auto-sync=off\nadd_ops_compile_options(Other OPTIONS --cce-auto-sync=off)\n' \
        >P/op_kernel/CMakeLists.txt
    run -0 "${check[@]}"
    printf 'add_ops_compile_options(\r\n  OP_NAME AddCustom\r\n  OPTIONS --cce-auto-sync=off)\r\n' \
        >P/op_host/CMakeLists.txt
    run -1 "${check[@]}"
    [[ $output == *'error[race]'*'PipeBarrier<PIPE_V>'* ]]
    run -0 "${check[@]}" --cxxflags=--cce-auto-sync=on
}

@test "a wrong result names the estimate before it" {
    with_sum 'Reciprocal(sum, a, tile);'
    run -1 tilebench check --ascendc P --shape 8x2048 --expect '1.01 / x' --data x=1
    [[ $output == *'Reciprocal at add_custom.cpp:'*'is only an estimate'* ]]
}

@test "a prototype chooses the 310B, and one for a chip that we lack is refused" {
    with_sum 'static_assert(__NPU_ARCH__ == 3002); &'
    sed -i s/ascend910b/ascend310b/ P/op_host/add_custom.cpp
    run -0 tilebench plan --ascendc P --shape 8x2048 --like add
    [[ $output == *ascend310b1* ]]
    sed -i s/ascend310b/ascend610/ P/op_host/add_custom.cpp
    run -2 tilebench plan --ascendc P --shape 8x2048
    [[ $output == *'written for ascend610, which tilebench lacks'* ]]
}

@test "garbage that the shadow cannot follow shows when other garbage changes an output" {
    with_sum '& Probe(x, shares.total, sum);'
    cat - P/op_kernel/add_custom.cpp >kernel.cpp <<'CPP'
#include "kernel_operator.h"
void Probe(GM_ADDR x, uint32_t total, AscendC::LocalTensor<half> sum) {
    AscendC::LocalTensor<int16_t> spare(AscendC::TPosition::VECCALC, 100000 / 32 * 32, 16);
    bool spoils = false;
    switch (total / 2048) {
    case 1: spoils = ((half *)x)[total] > half(2000); break;
    case 2: spoils = spare(0) > 0; break;
    case 3: spoils = ((half *)spare.GetPhyAddr())[0] < half(0); break;
    case 4: spare(0) = -1, spoils = spare(0) > 0; break;
    case 5: AscendC::Duplicate(spare, int16_t(0), 16), AscendC::Tanh(spare.ReinterpretCast<half>(), spare.ReinterpretCast<half>(), 16);
    }
    if (spoils)
        sum.SetValue(0, half(12345));
}
CPP
    mv kernel.cpp P/op_kernel/add_custom.cpp
    check=(tilebench check --ascendc P --effort 0.1 --json --shape)
    for rows in 1 2 3; do
        run -1 --separate-stderr "${check[@]}" ${rows}x2048 --like add
        jq -e '.fault == "wrong-result"' <<<"$output"
    done
    run -1 "${check[@]}" 1x2048
    sed -i 's/\[0\] < half(0)/[0] < half(0) \&\& !total/' P/op_kernel/add_custom.cpp
    run -0 --separate-stderr "${check[@]}" 3x2048 --like add
    jq -e '.has_doubt and .verdict == "no fault found"' <<<"$output"
    run -0 --separate-stderr "${check[@]}" 4x2048 --like add
    jq -e '.has_doubt | not' <<<"$output"
    run -0 --separate-stderr "${check[@]}" 5x2048 --like add
    jq -e '.has_doubt and .verdict == "no fault found"' <<<"$output"
}
