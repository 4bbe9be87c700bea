#!/usr/bin/env bats
# What an operator means: specs, references in case files, --like, and .npy files.
load common

MEANT=$ROOT/tests/e2e/fixtures/ascendc/Meant

# with OP COMMAND ARGUMENT...: under the operator's spec, unless the arguments name another.
with() {
    tilebench "$2" --ascendc "$MEANT" --op "$1" --spec "$MEANT/$1.py" "${@:3}"
}

# on KIND OP ARGUMENT...: checks one call on this kind of data.
on() {
    with "$2" check --effort 0 --data-kind "$1" "${@:3}"
}

# sum_with LINE...: a call of row_sum under a spec of these lines.
sum_with() {
    printf '%s\n' "$@" >spec.py
    with row_sum plan --spec spec.py --shape 4x33 --time-limit 2
}

without_numpy() {
    mkdir -p bin
    printf '#!/bin/sh\nexec /usr/bin/python3 -S "$@"\n' >bin/python3
    chmod +x bin/python3
    PATH=$PWD/bin:$PATH "$@"
}

@test "a spec gives every output's reference and shape, and leaves no file behind" {
    run -0 with norm check --effort 0.1 --json
    jq -e '.status == "ok" and .outputs_not_compared == []' <<<"$output"
    run -1 with norm plan --shape 3x100 --set NORM_FAULT=4
    [[ $output == *"f16"* && $output == *"element 0 of rstd"* ]]
    [[ ! -e $MEANT/__pycache__ ]]
}

@test "squares that overflow and a rounding that leans one way are found" {
    with norm plan --shape 8x512 --set NORM_FAULT=3
    run -1 on large norm --shape 8x512 --set NORM_FAULT=3
    run -1 with norm plan --shape 8x512 --set NORM_FAULT=2
    [[ $output == *"mean signed error is -0."[45]* ]]
}

@test "sound sums pass on every kind of data, and one missing term in a million shows" {
    for kind in ordinary positive zero tiny large offset negative edges non-finite terms; do
        on "$kind" row_sum --shape "40x$([[ $kind =~ offset|negative ]] && echo 600 || echo 5000)"
        on "$kind" scatter --shape 2000x16
    done
    on terms row_sum --shape 1x1000000
    run -1 on terms row_sum --shape 1x1000000 --attr fault=1
    run -1 on terms scatter --shape 2000x16 --attr fault=1
    with scatter plan --shape 50x8 --attr segments=R --json | jq -e '.block_dim == 48'
}

@test "--like binds epsilon, compares every output, and refuses what it cannot bind" {
    like=(--spec none --like rms_norm --shape 8x512)
    with norm plan "${like[@]}" --attr epsilon=0.5
    on offset norm "${like[@]}"
    run -1 with norm plan "${like[@]}" --set NORM_FAULT=4
    [[ $output == *"element 0 of rstd"* ]]
    run -1 with norm plan "${like[@]}" --set NORM_FAULT=2
    run -1 with norm check --spec none --like rms_norm --set NORM_FAULT=3 --effort 0.1
    run -2 with row_sum plan --spec none --like reduce_sum --shape 8x512
    [[ $output == *"cannot take the attribute fault"* ]]
}

@test "a call that the spec refuses is outside the domain, however large" {
    printf '%s\n' 'def reference(x):' '    assert x.shape[-1] % 2 == 0, "odd"' '    return x.sum(-1)' >even.py
    for shape in 4x33 1x3000001; do
        run -2 with row_sum plan --spec even.py --shape $shape
        [[ $output == *"outside the domain: even.py:2: AssertionError: odd"* ]]
    done
    on terms row_sum --spec even.py --shape 3x1000000
}

@test "ranges bound the data, and what a spec prints is not our output" {
    run -0 --separate-stderr sum_with 'ranges = {"x": (0.01, 0.02)}' 'def reference(x):' \
        '    print("within", 0.01 <= x.min() < x.max() <= 0.02)' '    return x.sum(-1)'
    # shellcheck disable=SC2154  # bats sets stderr
    [[ $stderr == "within True"* && $stderr != *False* && $output != *within* ]]
}

@test "a broken spec gets its own traceback and exit 2" {
    run -2 sum_with 'def reference(x):' '    return y'
    [[ $output == *'File "spec.py", line 2'*"NameError"*"spec.py is broken"* && $output != *"<string>"* ]]
    run -2 sum_with 'def reference(x):' '    while True: pass'
    [[ $output == *'File "spec.py", line 2'*"does not return in 2 s"* ]]
    while IFS='|' read -r message code; do
        run -2 sum_with "$code"
        [[ $output == *"$message"* ]] || { echo "$code: $output" && false; }
    done <<'END'
SyntaxError|def reference(x)
it raises ValueError|raise ValueError
SystemExit|reference = lambda x: __import__("sys").exit()
exits with status 3|reference = lambda x: __import__("os")._exit(3)
returns 2 values for the output y|reference = lambda x: (x, x)
returns nothing|reference = lambda x: None
no array of numbers|reference = lambda x: "x"
takes 'z', which is none of x, fault|reference = lambda z: z
gives x the shape (5,)|data = lambda rng: {"x": [1] * 5}
is not a shape|shapes = "M by N"
attrs names k|attrs = {"k": 1}
has no such letter|attrs = {"fault": "Q"}
must be (low, high)|ranges = {"x": (2, 1)}
END
}

@test "a spec is a source of a sweep, and is never overwritten" {
    cp "$MEANT/row_sum.py" mine.py
    sweep=(with row_sum sweep --spec mine.py --shape 4x64 --estimate)
    "${sweep[@]}" -o run.jsonl
    run -2 "${sweep[@]}" -o mine.py
    cmp mine.py "$MEANT/row_sum.py"
    echo 'ranges = {"x": (0, 1)}' >>mine.py
    run -2 "${sweep[@]}" -o run.jsonl --resume
    [[ $output == *spec* ]]
}

@test "a new project has a spec, and needs NumPy only to check by it" {
    tilebench new ascendc AddCustom
    call=(--ascendc AddCustom --dtype f16 --shape 8x33)
    run -0 tilebench check "${call[@]}" --effort 0
    [[ $output == *"is sound"* ]]
    /usr/bin/python3 -m venv --without-pip bare
    PATH=$PWD/bare/bin:$PATH run -0 tilebench check "${call[@]}" --effort 0
    [[ $output == *"is sound"* ]]
    without_numpy refused 'has no NumPy; install it' check "${call[@]}"
    run -0 without_numpy tilebench check "${call[@]}" --effort 0 --expect 'x + y'
    [[ $output != *NumPy* ]]
    run -0 without_numpy tilebench sweep "${call[@]}" --estimate -o run.jsonl
    [[ $output == *"has no NumPy; going on"* ]]
}

@test "a case's reference in Python takes arrays, or msopst's descriptions" {
    cat >golden.py <<'END'
def calc_expect_func(x1, x2, y):
    return [(x1["value"] + x2["value"]).reshape(y["shape"])]
def plain(a, b):
    return a + b
def other(a, b):
    return a - b
END
    for function in '' :plain :other :missing; do
        jq -n --arg f "golden.py$function" '{type: "float16", shape: [3, 67]} as $t |
            [{case_name: "c", op: "Add", calc_expect_func_file: $f, output_desc: [$t + {name: "y"}],
              input_desc: [$t + {name: "x1"}, $t + {name: "x2"}]}]' >"case$function.json"
    done
    run -0 tilebench test case.json
    [[ $output == *"against calc_expect_func_file golden.py:calc_expect_func"* ]]
    tilebench test case:plain.json
    run -1 tilebench test case:other.json
    refused 'it has no function missing' test case:missing.json
}

@test ".npy files are read in any order of bytes and dimensions, checked, and written" {
    python3 -c '
import numpy as np
a = np.arange(24, dtype="f4").reshape(2, 3, 4)
for name, x in dict(a=np.asfortranarray(a), b=(a * a).astype(">f4"), sum=a + a * a,
                    wide=a.astype("f8"), turned=a.T.copy()).items():
    np.save(name, x)'
    add=(run --op add --dtype f32 --shape 2x3x4)
    tilebench "${add[@]}" --in a.npy,b.npy --golden sum.npy --out y.npy
    python3 -c 'import numpy as np; assert np.array_equal(np.load("y.npy"), np.load("sum.npy"))'
    refused "dtype '<f8', but f32 is '<f4'" "${add[@]}" --in a.npy,wide.npy
    refused 'the shape (4, 3, 2)' "${add[@]}" --in a.npy,turned.npy
    head -c 150 a.npy >short.npy
    refused 'has 150 bytes' "${add[@]}" --in a.npy,short.npy
}

@test "a call that is too large for the reference is left out" {
    run -2 sum_with 'def reference(x):' '    raise MemoryError'
    [[ $output == *'too large for the reference'* && $output != *Traceback* ]]
}

@test "attributes that the reference names are varied, though attrs lists none" {
    cp -r "$MEANT" P
    sed -i '/^attrs/d' P/norm.py
    sed -i 's/set_epsilon(.*/set_epsilon(1e-6f);/' P/op_host/meant.cpp
    run -1 tilebench check --ascendc P --op norm --spec P/norm.py --effort 0.05 --json
    jq -se '.[0].flags | contains("--attr epsilon=0.125")' <<<"$output"
    printf 'shapes = "Mx8"\ndef reference(x, fault):\n    return x.sum(-1)\n' >spec.py
    run -0 with row_sum check --spec spec.py --effort 0.05
    [[ $output == *'no fault found'*'fails with --attr fault=1, which was a guess'* ]]
}

@test "a tiling function or an InferShape that disagrees with the spec is named, and is not sound" {
    tilebench new ascendc AddCustom >/dev/null
    sed -i 's/total == 0/& || total > 5000/; s/^    \*context->GetOutputShape(0) = .*/&\n    context->GetOutputShape(0)->AppendDim(2);/' \
        AddCustom/op_host/add_custom.cpp
    check=(tilebench check --ascendc AddCustom --dtype f16 --effort 0.05)
    run -0 --separate-stderr "${check[@]}" --json
    jq -e '.verdict == "no fault found" and (.wrong_inference | startswith("InferShape gives z"))
        and (.refused_shape | split("x") | map(tonumber) | reduce .[] as $n (1; . * $n)) > 5000' <<<"$output"
    run -0 "${check[@]}"
    [[ $output == *"refuses calls that the spec allows"*"raise ValueError"*"with the reference's"* ]]
    sed -i 's/^    return x + y/    assert x.size <= 5000\n&/' AddCustom/spec.py
    run -0 --separate-stderr "${check[@]}" --json
    jq -e 'has("refused_shape") | not' <<<"$output"
}

@test "explain lengthens the tiles of a reduction only to the end of a row" {
    for length in 4096 2048; do
        with row_sum explain --shape 512x$length --json | jq '.advice[] | select(.kind == "tile").change'
    done >advice
    jq -se '(.[0] | test("2 times") and (test("more rows") | not)) and (.[1] | test("more rows"))' advice
}
