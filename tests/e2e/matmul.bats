#!/usr/bin/env bats
load measuring

# floats FILE NUMBERS: writes a Python list as f32.
floats() {
    python3 -c "import array, sys; sys.stdout.buffer.write(array.array('f', $2))" >"$1"
}

@test "a large product is right in every dtype, layout and instruction set" {
    small_sweep --op matmul --shape 2x70x300+300x130 --dtype f32,f16,bf16,i8 --isa all \
        --layout contiguous,transposed --policy auto --block auto --cores 2 --repetitions 1 -o run.jsonl
    points run.jsonl 'length >= 8 and all(.status == "ok")'
}

@test "a long sum in bf16 is verified, and may be given as f32" {
    small_sweep --op matmul --shape 9x9000+9000x64 --dtype bf16 --out-dtype bf16,f32 \
        --policy split-k --block auto --cores 3 --repetitions 1 -o run.jsonl
    points run.jsonl 'length == 2 and all(.status == "ok")'
}

@test "run multiplies files, which may hold transposes" {
    floats a.bin '[1, 2, 3, 4, 5, 6]'
    floats plain.bin '[22, 28, 49, 64]'
    floats first.bin '[35, 44, 44, 56]'
    floats second.bin '[14, 32, 32, 77]'
    local matmul=(tilebench run --op matmul --dtype f32 --in 'a.bin,a.bin')
    "${matmul[@]}" --shape 2x3+3x2 --golden plain.bin
    "${matmul[@]}" --shape 3x2 --attr transpose_x1=1 --golden first.bin
    "${matmul[@]}" --shape 2x3 --attr transpose_x2=1 --golden second.bin
    "${matmul[@]}" --shape 3x2+2x3 --attr transpose_x1=1 --attr transpose_x2=1
    run -1 "${matmul[@]}" --shape 2x3+3x2 --golden second.bin
    run -2 "${matmul[@]}" --shape 2x3+2x3
    [[ $output == *"[2, 3] has 3 columns, but [2, 3] has 2 rows"* ]]
}

@test "a golden file may differ by rounding where terms cancel" {
    floats a.bin '[100, -100]'
    floats b.bin '[1, 1, 1, 2]'
    floats near.bin '[1e-5, -100]'
    floats far.bin '[1, -100]'
    tilebench run --op matmul --dtype f32 --shape 1x2+2x2 --in a.bin,b.bin --golden near.bin
    run -1 tilebench run --op matmul --dtype f32 --shape 1x2+2x2 --in a.bin,b.bin --golden far.bin
}

@test "a case file's MatMul runs, checked" {
    cat >case.json <<'END'
[{"case_name": "linear", "op": "MatMul",
  "input_desc": [{"type": "float16", "format": "ND", "shape": [5, 70]},
                 {"type": "float16", "format": "ND", "shape": [33, 70]}],
  "output_desc": [{"type": "float16", "format": "ND", "shape": [5, 33]}],
  "attr": [{"name": "transpose_x1", "type": "bool", "value": false},
           {"name": "transpose_x2", "type": "bool", "value": true}]}]
END
    tilebench test case.json
}

@test "a trace has a Compute for each step along K, and there is no UB to dump" {
    local point=(--op matmul --dtype f16 --shape 12x8+8x64 --block 6x64x4 --cores 1)
    tilebench trace "${point[@]}"
    jq -e '[.traceEvents[].name] | (map(select(. == "Compute")) | length) == 4
        and (map(select(. == "CopyOut")) | length) == 2' trace.json
    run -2 tilebench trace "${point[@]}" --dump 0:0
    [[ $output == *"matmul does not use"* ]]
}
