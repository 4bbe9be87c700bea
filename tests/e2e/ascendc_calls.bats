#!/usr/bin/env bats
# The Ascend C calls: what each computes, and the faults that they name.
load common

KERNELS=$ROOT/tests/e2e/fixtures/ascendc

setup_file() {
    tilebench cxx -O0 "$KERNELS/faults.asc" -o "$BATS_FILE_TMPDIR/faults"
}

table() {
    printf '#define NAME(name, ...) name\nTB_AC_CALLS(NAME)\n' |
        cc -E -P -imacros "$ROOT/kernels/machine/calls.h" - | xargs -n 1
}

@test "every call computes what plain C++ does" {
    tilebench cxx -O0 "$KERNELS/calls.asc" -o calls
    run -0 --separate-stderr ./calls
    [ "$output" = "$(printf 'DumpTensor: desc=%s\n' '5, core 0: 1 10' '6, core 0: 17 18')" ]
}

@test "so do the calls on rows" {
    tilebench cxx -O0 "$KERNELS/rowwise.asc" -o rowwise
    run -0 ./rowwise
    [ -z "$output" ]
}

@test "the tests use every call of the table, and the manual lists just those" {
    for call in $(table); do
        grep -qE "\b${call}[<(]" "$KERNELS"/{calls,rowwise,cube,faults,matmul}.asc || { echo "untested: $call" && false; }
    done
    diff <(table | sort) <(grep '^| [A-Z][A-Za-z ,-]* | [A-Z][A-Za-z0-9_]*,' "$ROOT/docs/ascendc-calls.md" |
        cut -d'|' -f3 | tr -d ' ' | tr , '\n' | sort)
}

@test "a call whose meaning leaves out one of its types does not compile" {
    mkdir -p kernels/machine
    cp "$ROOT"/kernels/machine/*.h kernels/machine
    with_row() {
        sed "s/X(Relu, .*/$1 \\\\/" "$ROOT/kernels/machine/calls.h" >kernels/machine/calls.h
        cc -fsyntax-only -I. -I"$ROOT"{,/tiling/include,/kernels/include} "$ROOT/kernels/machine/calls.c"
    }
    with_row 'X(Relu, V, REAL, 1, REALS(larger(x, 0)))'
    run -1 with_row 'X(Relu, V, NUMBER, 1, REALS(larger(x, 0)))'
    [[ $output == *'Relu has no formula for one of its types'* ]]
    run -1 with_row 'X(Relu, V, NUMBER, 1, INTEGERS(tb_max(x, 0)))'
    [[ $output == *'Relu has no formula for one of its types'* ]]
    run -1 with_row 'X(Relu, V, REAL, 1)'
}

@test "each fault is named at its line, and its mended twin passes in silence" {
    count=0
    while IFS=': ' read -r line _ name kind; do
        run "$BATS_FILE_TMPDIR/faults" "$name"
        echo "$name: $output"
        [[ $status -eq 1 && $output == *"faults.asc:$line: error[$kind]: core "* ]]
        run "$BATS_FILE_TMPDIR/faults" "$name" mended
        echo "mended: $output"
        [[ $status -eq 0 && -z $output ]]
        count=$((count + 1))
    done < <(grep -no '// [a-z0-9_]*: [a-z-]*$' "$KERNELS/faults.asc")
    [ "$count" -eq "$(grep -c '^CASE' "$KERNELS/faults.asc")" ]
}

@test "a race that the compiler may prevent is only a warning" {
    run -0 "$BATS_FILE_TMPDIR/faults" scalar_between mended warned
    [[ $output == *'warning[race]'*'unless the compiler adds a wait'* ]]
}

@test "an assertion in host code is told from a kernel's" {
    run -1 "$BATS_FILE_TMPDIR/faults"
    [[ $output == *'error[assertion]: the host asserts argc > 1' ]]
}

@test "a structure of a call that we lack is named like the call" {
    printf '#include "kernel_operator.h"\nusing namespace AscendC;\nDeepNormTiling t;\n' >k.cpp
    run -2 tilebench cxx -fsyntax-only k.cpp
    [[ $output == 'k.cpp:3: error[unsupported]: tilebench lacks DeepNormTiling'* ]]
}

@test "both faults of LessEqual are named in one run" {
    run -1 "$BATS_FILE_TMPDIR/faults" less_equal
    line=$(grep -n 'warns stale-mask' "$KERNELS/faults.asc" | cut -d: -f1)
    [[ $output == *":$line: warning[stale-mask]: "*"first 128 mask bits"*"error[uninitialised]: core 0: Muls"* ]]
}

@test "a form of a call that we lack ends a program with 2, and not as a fault" {
    cat >k.cpp <<'CPP'
#include "kernel_operator.h"
using namespace AscendC;
void shapeless() {
    LocalTensor<float> x(TPosition::VECCALC, 0, 64);
    SoftMax(x, x, SoftMaxTiling());
}
int main() { shapeless<<<1, nullptr, nullptr>>>(); }
CPP
    tilebench cxx -O0 k.cpp -o k
    run -2 ./k
    [[ $output == 'k.cpp:5: error[unsupported]: '*SetShapeInfo* ]]
}
