#!/usr/bin/env bats
# The wider interface of operator projects.
load common

check() {
    tilebench check --ascendc "$ROOT/tests/e2e/fixtures/ascendc/Interface" --effort 0 --op "$@"
}

@test "a template's arguments come from the tiling key, and the output's dtype from inference" {
    check scale --dtype f32 --shape 9 --attr 'factor=7,flags=[0,1]' --data x=0.25 --expect -1
    check scale --dtype f16 --out-dtype f32 --shape 9 --attr factor=3 --data x=0.25 --expect 0.75
    run -1 check scale --dtype f32 --shape 9 --attr factor=100
    [[ $output == *'scale.cpp:7: error[assertion]'*'ASCENDC_TPL_SEL lists the tiling key'* ]]
}

@test "the kernel is held to SetLocalMemorySize, which comes from the compile info" {
    run -1 check scale --dtype f32 --shape 13 --attr 'factor=7,flags=[0,1]'
    [[ $output == *'ub-overflow'*'184320 bytes of UB, and SetLocalMemorySize asks for 163840'* ]]
}

@test "a logged error is the reason for a refusal" {
    run -2 check scale --dtype f32 --shape 5x13
    [[ $output == *'refuses it: [5, 13] is too long'* && $output != *'a note'* ]]
}

@test "a DYNAMIC list is several inputs" {
    check sum_list --shape 3x5+15+15+15 --data unused=none --data x0=1 --data x1=10 --data bias=100
    check sum_list --shape 3x5 --cxxflags -DTILEBENCH_LIST_LENGTH=3 --expect 'x0 + bias + 2 * x1 + 3 * x2'
}

@test "an operator without outputs changes its inputs, in C++ that only the chip's compiler takes" {
    for compiler in g++ clang++; do
        CXX=$compiler check accumulate --shape 9 --expect 'total + (step > 0 ? step : 1)'
    done
    run -1 check accumulate --shape 9 --expect total
    [[ $output == *wrong-result* ]]
    run -1 check accumulate --shape 13
    [[ $output == *'accumulate.cpp:7: error[assertion]'*'count != 13'* ]]
}

@test "int4 is packed in bytes, and each core has its own __BLOCK_LOCAL__ variables" {
    check count_calls --shape 3x64 --data x=238 --expect 10
}

@test "a program gets the same leeway, and its cores their own variables" {
    cat >k.cpp <<'CPP'
#include "kernel_operator.h"
__BLOCK_LOCAL__ int calls;
void unused(AscendC::LocalTensor<float> t) { ReduceSum<float>(t, t, t, 8); }
__global__ __aicore__ void count() { ASSERT(!calls++) }
int main() { count<<<3, nullptr, nullptr>>>(); }
CPP
    tilebench cxx -O0 k.cpp -o k
    ./k
}

@test "no error is put at a line of our headers" {
    cp -r "$ROOT/tests/e2e/fixtures/ascendc/Interface" .
    sed -i 's/^    Hypot own;/& Duplicate(wide, "one", 1); wide.SetValue(0, own);/' Interface/op_kernel/count_calls.cpp
    for compiler in g++ clang++; do
        CXX=$compiler run -2 tilebench check --ascendc Interface --effort 0 --op count_calls --shape 64
        [[ $output == *count_calls.cpp:[0-9]*error* && $output != *.h:* ]]
    done
}

@test "a kernel and its headers may lie with the operator beside" {
    mkdir -p '[all]/own/op_kernel' '[all]/other'
    cp -r "$ROOT/tests/e2e/fixtures/ascendc/Interface/op_host" '[all]/own'
    cp -r "$ROOT/tests/e2e/fixtures/ascendc/Interface/op_kernel" '[all]/other'
    tilebench check --ascendc '[all]/own' --effort 0 --op accumulate --shape 9 --expect 'total + (step > 0 ? step : 1)'
}
