#!/usr/bin/env bats
load common

setup_file() {
    build_plugin "$BATS_TEST_DIRNAME/fixtures/row_ops.c" "$BATS_FILE_TMPDIR/rows.so" -O1 -lm
}

with_plugin() {
    tilebench "$1" --plugin "$BATS_FILE_TMPDIR/rows.so" "${@:2}"
}

# right JQ ARGUMENT...: the kernel passes checked execution, and auto's plan meets the condition.
right() {
    run -0 tilebench check --checked --path staged "${@:2}"
    [[ $output == *"the kernel is sound"* ]]
    tilebench plan --json "${@:2}" | jq -se "all($1)"
}

# naive OP DTYPE SHAPE TARGET CORES: checks this plan, where CORES is a jq expression of
# share(START; LENGTH; TILE; STEP).
naive() {
    jq -n "def share(a; b; c; d): {start: a, length: b, tile: c, step: d};
        {op: \"$1\", dtype: \"$2\", shape: [$3], target: \"$4\", cores: [$5]}" >plan.json
    run -1 tilebench check --plan plan.json
    echo "$output"
}

@test "rows that are not whole blocks are padded, and the padding enters no mean" {
    right '.padding_bytes > 0' --op rms_norm --dtype f16 --shape 32x513,32x520 \
        --target ascend910b2,ascend310p3
    naive rms_norm f16 32,513 ascend310p3 \
        'range(8) | {rows: share(4 * .; 4; 4; 4), columns: share(0; 513; 513; 513)}'
    [[ $output == *"error[unaligned]: cores 0 and 1 write one block"*"1026 bytes a row"* ]]
    run -1 with_plugin check --op sums_padding --shape 32x513
    [[ $output == *"error[uninitialised]"*"reads element 513 of the 520"* ]]
}

@test "values of 4 bytes a row are dealt in whole blocks" {
    right 'all(.cores[]; .rows.start % 8 == 0)' --op reduce_sum --shape 64x128 --target ascend310p3
    naive reduce_sum f32 64,128 ascend310p3 \
        'range(8) | {rows: share(.; 8; 1; 8), columns: share(0; 128; 128; 128)}'
    [[ $output == *"error[unaligned]: cores 0 and 1 write one block"*"4 bytes a row"* ]]
}

@test "a row that does not fit the UB takes two passes, and is counted twice" {
    right '.passes == 2 and .moved_bytes >= 1.5 * .bytes' --op softmax --shape 32x32000 \
        --target ascend910b2
    tilebench plan --op softmax --shape 32x128000 --target ascend910b2 --policy balanced --json |
        jq -e '.passes == 2 and .split == 1 and .moved_bytes == 1.5 * .bytes'
    naive softmax f32 32,128000 ascend910b2 \
        'range(32) | {rows: share(.; 1; 1; 1), columns: share(0; 128000; 128000; 128000)}'
    [[ $output == *"error[ub-overflow]"* ]]
}

@test "rows of 16 bytes share a tile" {
    right '.padding_bytes == .bytes and .cores[0].rows.tile > 1' --op softmax --dtype f16 \
        --shape 4096x8 --target ascend910b2,ascend910a
    naive softmax f16 4096,8 ascend910b2 '{rows: share(0; 4096; 2048; 2048), columns: share(0; 8; 8; 8)}'
    [[ $output == *"error[ub-overflow]"* ]]
}

@test "one long row puts every core to work" {
    right '.split == 48' --op reduce_sum --shape 1x4M --target ascend910b2
    run -0 tilebench plan --op reduce_sum --shape 1x4M --target ascend910b2 --policy balanced
    [[ $output == *"1 used, 47 idle"* ]]
    run -0 tilebench plan --op softmax --shape 2x4M --target ascend910b2 --split 4
    [[ $output == *"split: 4 cores share a row"*"2 passes"*"32 MiB more than each byte once"* ]]
}

@test "a running maximum that starts at -inf is caught" {
    run -1 with_plugin check --op runs_from_infinity --shape 2x3000
    [[ $output == *"error[wrong-result]"*"element 0 is "*"nan"* ]]
}

@test "long rows are tried all negative, with uneven peaks, and with one large element" {
    local flags=(--shape 2x3000 --cores 2 --split 2 --rtol 0 --atol 0.1)
    run -0 with_plugin check --op log_sum "${flags[@]}"
    run -1 with_plugin check --op joins_unscaled "${flags[@]}"
    run -1 with_plugin check --op subtracts_nothing "${flags[@]}"
    [[ $output == *"element 1 is inf, but the reference gives 320"* ]]
    run -1 with_plugin check --op starts_at_zero --shape 2x3000
    [[ $output == *"element 0 is 0, but the reference gives -"* ]]
}

@test "the usual search has tiles of many rows, and cuts several rows at once" {
    local one=(--target ascend910b2 --policy balanced)
    run -0 with_plugin check --op log_sum "${one[@]}"
    run -1 with_plugin check --op has_one_state "${one[@]}"
    run -1 with_plugin check --op counts_in_a_byte "${one[@]}"
    [[ $output == *"256x1"* ]]
}

@test "a mean of 1000 cancels a naive variance, and not layer_norm's" {
    cat >cases.json <<'END'
[{"case_name": "far", "op": "cancels",
  "input_desc": [{"type": "float", "shape": [4, 999], "value_range": [998.3, 1001.7]}],
  "output_desc": [{"type": "float", "shape": [4]}]}]
END
    run -1 with_plugin test cases.json
    jq '.[0] |= (.op = "LayerNorm" | .output_desc[0].shape = [4, 999] |
        .input_desc += [range(2) | {type: "float", shape: [999], value_range: [-1, 1]}])' \
        cases.json >norm.json
    run -0 tilebench test norm.json --rtol 1.3e-6 --atol 1e-5 --tile auto,1K --cores 4 --split auto,4
}

@test "a plug-in has weights, three outputs and every regime" {
    run -0 with_plugin check --op centre --shape 5x513,3x4x9 --cores 4 --split auto,2 --tile auto,256
    run -1 with_plugin check --op wrong_mean --shape 5x513
    [[ $output == *"element 0 of output 1 is 77"* ]]
    run -1 with_plugin check --op forgets_a_part --shape 5x513 --cores 2 --split 2
    run -1 bash -c "$(sed -n 's/.*see it: //p' <<<"$output")"
    [[ $output == *"core 0, tile 1 "*"where Compute ends"* ]]
}

@test "a plan that cuts an operator's rows is infeasible, and never recommended" {
    local flags=(--op cancels --shape 4x1000 --target ascend910b2)
    run -2 with_plugin check "${flags[@]}" --tile 1K
    [[ $output == *"takes only whole rows"* ]]
    with_plugin tune --estimate "${flags[@]}" --tile 256..16K --split auto,4 -o run.jsonl
    jq -se 'map(select(.status == "ok")) | length > 0 and all(.tile_bytes >= 4000 and .split == 1)' run.jsonl
}

@test "letters find the smallest failure, and say which sizes pass" {
    local one=(--dtype f32 --target ascend910b2 --cores 3 --buffers 2 --tile auto)
    run -1 with_plugin check --op centre --policy columns --shape MxN+N "${one[@]}"
    [[ ${lines[0]} == *"shape of 1x1:" && $output == *"sound when N is a multiple of 16."* ]]
    run -1 with_plugin check --op sums_padding --policy balanced --shape 'm x n' "${one[@]}" --json
    tail -1 <<<"$output" | jq -e '.shape == [1, 1] and .sound_when == "N is a multiple of 8"'
    run -0 with_plugin check --op cancels --policy balanced --shape 4xN "${one[@]}" --ub 16K --rtol 1
    [[ $output == *"sound when N is at most "* ]]
    run -0 tilebench check --op add --policy ceil --shape MxN+N "${one[@]}"
    refused "only 'check' takes letters" plan --shape MxN
    refused "with letters and without" check --shape MxN,4x4
    refused "more than 4 letters" check --op add --shape AxCxDxExF
    refused "do not broadcast" check --op add --shape Mx2+Mx3
}

@test "a sweep and a trace take row operators on any axis" {
    tilebench sweep --op softmax,rms_norm,reduce_max --shape 40x300 --dim 0,-1 --cores 2 \
        --dtype f32 --policy auto --tile auto --buffers 2 --split 1,2 --repetitions 3 --min-time 0.0001 -o run.jsonl
    jq -se 'map(select(.record == "point")) | length == 12 and
        all(.status == "ok" and .split == .split_choice and .limit_gbps > 0)' run.jsonl
    tilebench trace --op softmax --shape 1x1024 --cores 2 --split 2 --tile 1K -o trace.json
    jq -e '[.traceEvents[] | select(.name == "Compute")] | length == 8' trace.json
    refused "dim is 2" plan --op softmax --shape 4x4 --dim 2
    refused "a row has [4]" plan --op rms_norm --shape 4x4+5
}

@test "a run that may join its tiles shares no timing with one that may not" {
    tilebench sweep --op softmax,transpose --shape 2x200000 --dtype f32 --path direct --cores 1 \
        --policy balanced --tile auto,max --buffers 1 --repetitions 3 --min-time 0.0001 -o run.jsonl
    jq -se 'map(select(.op)) | group_by(.op) | length == 2 and
        all(.[0].shares == .[1].shares and .[0].samples_s != .[1].samples_s)' run.jsonl
}

@test "new op --rows makes a working operator" {
    tilebench new op mine --rows
    make -s -C mine
    run -0 tilebench check --plugin mine/mine.so --op mine --shape 7x33 --dim 0,1 --dtype f16,f32
    run -0 tilebench test --checked --plugin mine/mine.so --op mine mine/cases.json
    refused "only with 'new op'" new policy other --rows
}
