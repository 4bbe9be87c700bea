#!/usr/bin/env bats
# Kernels that are wrong only on some values, or in ways that their output does not show. Each is
# the project that `new ascendc` writes, after an edit.
load common

KERNEL=AddCustom/op_kernel/add_custom.cpp
HOST=AddCustom/op_host/add_custom.cpp

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    tilebench new ascendc AddCustom >/dev/null
}

computes() {
    sed -i "s|Add(z, x, y, count);|$1|" $KERNEL
}

check() {
    tilebench check --ascendc AddCustom --dtype f32 --shape 1000 "$@"
}

@test "made-up inputs hold zeros, ties and large numbers" {
    computes 'Abs(z, x, count); Div(z, x, z, count);'
    run -1 check --expect '(x > 0) - (x < 0)'
    [[ $output == *'error[wrong-result]'*'nan, but the reference gives 0'* ]]
    check --expect 'x / fabs(x)'
    tilebench new ascendc Rounds >/dev/null
    sed -i 's|Add(z, x, y, count);|Cast(z, x, RoundMode::CAST_ROUND, count);|' Rounds/op_kernel/*.cpp
    rounds=(tilebench check --ascendc Rounds --dtype f32 --shape 1000 --expect)
    "${rounds[@]}" 'round(x)'
    run -1 "${rounds[@]}" 'rint(x)'
    run -1 "${rounds[@]}" 'fmin(round(x), 20)'
    "${rounds[@]}" 'fmin(round(x), 20)' --data x=-9..9
}

@test "a built-in reference gets large numbers too" {
    computes 'Mins(x, x, T(50), count); Add(z, x, y, count);'
    run -1 check --like add
    [[ $output == *'error[wrong-result]'* ]]
}

@test "a large number is left out where its last bit decides the result" {
    computes 'Muls(z, x, T(0.11), count); Sin(y, z, count); Adds(z, y, T(0), count);'
    check --dtype f16 --expect 'sin(x * 0.11)'
}

@test "integers too wide for a float are tried, but none whose result overflows" {
    sed -i 's/DT_FLOAT16/DT_INT32/' $HOST
    whole=(tilebench check --ascendc AddCustom --dtype i32 --shape 1000)
    "${whole[@]}" --expect 'x + y'
    computes 'auto f = x.template ReinterpretCast<float>(); auto m = RoundMode::CAST_RINT;\
        Add(z, x, y, count); Cast(f, z, m, count); Cast(z, f, m, count);'
    run -1 "${whole[@]}" --like add
    [[ $output == *'error[wrong-result]'*'gives '*1677* ]]
}

@test "a softmax must subtract its maximum, and be right in its smallest shares" {
    sed -i '/Input("y")/,+3d; s/GetInputShape(1)/GetInputShape(0)/' $HOST
    sed -i 's/add_custom(GM_ADDR x, GM_ADDR y,/add_custom(GM_ADDR x,/; s/Init(x, y, z/Init(x, x, z/' $KERNEL
    computes 'ReduceMax(y, x, z, count); Adds(x, x, SHIFT * -y.GetValue(0), count); Exp(x, x, count);\
        ReduceSum(y, x, z, count); Muls(z, x, 1 / y.GetValue(0), count); Maxs(z, z, LEAST, count);'
    sed -i '3a constexpr float SHIFT = 1, LEAST = 0;' $KERNEL
    softmax=(check --like softmax --cores 1 --set TILE_NUM=1)
    "${softmax[@]}"
    run -1 "${softmax[@]}" --set SHIFT=0
    run -1 "${softmax[@]}" --set LEAST=0.000001
}

@test "a reference that proves little says so" {
    run -2 check --expect 'log(x - 200)'
    [[ $output == *'NaN in every element of z'* ]]
    run check --expect 'x * 1e-8'
    [[ $output == *'below 1e-05 in every element of z'* ]]
    run ! check --expect 'x ^ 2'
    [[ $output == *'a power is pow(x, 2)'* ]]
}

@test "a write to an input is a fault if the reference reads that input" {
    sed -i 's|DataCopyPad(zGm\[offset\], z, Bytes(count));|& DataCopyPad(xGm[offset], z, Bytes(count));|' $KERNEL
    run -1 check --expect 'x + y'
    [[ $output == *'error[input-changed]'*'of x'* ]]
    run -0 check --expect 'x + y' --data x=0..1
    [[ $output == *'warning[input-changed]'* ]]
}

@test "raw pointers get a warning, and may not pass an output's end" {
    sed -i 's|op.Process();|for (int i = 0; i < ENDS; i++) ((float *)z)[i] = 1;|; 3a constexpr int ENDS = 1000;' $KERNEL
    run -0 check --expect 1
    [[ $output == *'warning[unchecked]: raw pointers write z'* ]]
    run -1 check --expect 1 --set ENDS=1001
    [[ $output == *'error[out-of-bounds]: a raw pointer writes element 1000 of z'* ]]
}

@test "the system's part of the workspace is not the kernel's" {
    sed -i 's|Sizes(1)\[0\] = 0|Sizes(1)[0] = platform.GetLibApiWorkSpaceSize() + OWN|; 5a constexpr int OWN = 64;' $HOST
    sed -i '3a constexpr bool ASKS = 1;
        s|op.Process();|& GlobalTensor<float> w;\
        w.SetGlobalBuffer((float *)(ASKS ? GetUserWorkspace(workspace) : workspace)); w.SetValue(8, 1);|' $KERNEL
    run -0 check --like add --cores 1
    [[ $output != *warning* ]]
    run -1 check --like add --cores 1 --set OWN=32
    [[ $output == *"error[out-of-bounds]"*"has 32 bytes besides the system's 16777216"* ]]
    run -1 check --like add --cores 1 --set OWN=32 --set ASKS=0
    [[ $output == *'error[out-of-bounds]'* ]]
}

@test "tiling data beyond its stated size is a fault" {
    sed -i 's/SetDataSize(tiling.GetDataSize())/SetDataSize(8)/' $HOST
    run -1 check --like add
    [[ $output == *'sets a data size of 8'* ]]
}

@test "a member that nothing sets does not pass for a zero" {
    c++ -ftrivial-auto-var-init=pattern -E -x c++ /dev/null >/dev/null || skip 'the compiler is too old'
    sed -i 's/uint64_t offset = 0;/uint64_t offset = first;/; s/uint64_t length;/uint64_t length, first;/' $KERNEL
    run -1 check --like add
}

@test "an entry without the workspace, and a UB beyond reason, are refused" {
    run tilebench plan --ascendc AddCustom --dtype f32 --ub 1G
    [[ $output == *'at most 16 MiB of UB'* ]]
    sed -i 's/ GM_ADDR workspace,//' $KERNEL
    run -2 check --like add
    [[ $output == *'then workspace and tiling'* ]]
}

@test "the project's own cases allow no wrong element" {
    computes 'Add(z, x, y, count); if (count % 8) z.SetValue(count - 1, 99);'
    run -1 tilebench test --ascendc AddCustom AddCustom/cases.json
    [[ $output == *'0 passed, 2 failed'* ]]
}

@test "an atomic copy into an output suggests zeroing it" {
    sed -i 's|op.Process();|SetAtomicAdd<float>(); & SetAtomicNone();|' $KERNEL
    run -1 check --like add
    [[ $output == *'--data NAME=0'* ]]
    check --like add --data z=0
}

@test "a read beside another core's atomic maximum is only a warning" {
    sed -i 's|op.Process();|GlobalTensor<float> to; to.SetGlobalBuffer((float *)z); TBuf<> b;\
        GetTPipePtr()->InitBuffer(b, 32); auto t = b.Get<float>(); SetAtomicMax<float>();\
        DataCopy(t, to, 8); PipeBarrier<PIPE_ALL>(); Maxs(t, t, 3.f, 8); PipeBarrier<PIPE_ALL>();\
        DataCopy(to, t, 8); SetAtomicNone();|' $KERNEL
    run -0 tilebench check --ascendc AddCustom --dtype f32 --shape 64+64+8 --data z=0 --expect 3
    [[ $output == *'warning[race]'* ]]
}
