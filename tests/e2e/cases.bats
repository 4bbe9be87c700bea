#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load common

setup_file() {
    "${CC:-cc}" -shared -fPIC -O1 -I"$ROOT/tiling/include" -I"$ROOT/kernels/include" \
        -o "$BATS_FILE_TMPDIR/ops.so" "$BATS_TEST_DIRNAME/fixtures/case_ops.c"
}

with_ops() {
    tilebench "$@" --plugin "$BATS_FILE_TMPDIR/ops.so"
}

copy_suite() {
    mkdir -p suite/data
    cp "$BATS_TEST_DIRNAME/fixtures/cases.json" suite/
    printf '\002\003' >suite/data/bound.bin
}

# write_case OP [JQ]: one case on 1000 floats, changed by the jq filter.
write_case() {
    jq -n --arg op "$1" '{type: "float", shape: [1000]} as $t |
        [{case_name: "One", op: $op, input_desc: [$t], output_desc: [$t]} | '"${2:-.}]" >case.json
}

reported() {
    jq -e "$1" st_report.json
}

@test "a suite runs, and its report has msopst's fields" {
    copy_suite
    run -0 tilebench test suite/cases.json
    [[ $output == *"ok      Sums_case_002  add i32 [3, 667], i32 [] -> i32 [3, 667]"* ]]
    [[ $output == *"as expected: refused: the shapes [3] and [4] do not broadcast"* ]]
    reported '.run_cmd == "tilebench test suite/cases.json"'
    reported '.summary == {"test case count": 9, "success count": 9, "failed count": 0}'
    reported '.report_list[8] | [.case_name, .status, .expect] == ["Refuses", "success", "failed"]'
}

@test "Cast and Permute take their usual attributes" {
    write_case Cast '.output_desc[0].type = "int8" | .attr = [{name: "dst_type", value: 2}]'
    run -0 tilebench test case.json
    [[ $output == *"cast f32 [1000] -> i8 [1000]"* ]]
    local shapes='.input_desc[0].shape = [2, 3, 4] | .output_desc[0].shape = [4, 2, 3]'
    write_case Permute "$shapes"' | .attr = [{name: "perm", value: [-1, 0, 1]}]'
    run -0 tilebench test case.json
    [[ $output == *"1 passed"* ]]
    write_case Permute "$shapes"' | .attr = [{name: "perm", value: [3, 0, 1]}]'
    run ! tilebench test case.json
    [[ $output == *"a list of the input's axes"* ]]
}

@test "every feasible configuration runs, with exact bits" {
    copy_suite
    run -0 tilebench test suite/cases.json --error-threshold 0,0 --policy all --cores 1,7 \
        --target host,ascend910b2 --report st_report.json
    reported '.report_list[0].trace_detail | .infeasible > 0 and .configurations + .infeasible == 28'
}

@test "a file saved on Windows gives the same results" {
    copy_suite
    tilebench test suite/cases.json >clean.txt
    mv st_report.json clean.json
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/; s|data/|.\\\\data\\\\|' suite/cases.json
    grep -qF '"value": ".\\data\\bound.bin"' suite/cases.json
    tilebench test suite/cases.json | cmp - clean.txt
    cmp st_report.json clean.json
    iconv -f UTF-8 -t UTF-16 suite/cases.json >wide.json
    refused "save it as UTF-8" test wide.json
}

@test "an unknown operator is refused with the known ones, and runs once it is loaded" {
    write_case Square
    refused "'Square' is unknown; load it with --plugin" test case.json
    [[ $stderr == *"add, nan_to_num,"* && ! -e st_report.json ]]
    run -0 with_ops test case.json
}

@test "cases that cannot run are listed, and the rest run" {
    copy_suite
    printf 'abc' >suite/data/bound.bin
    jq '{type: "float", shape: [1000000, 1000000, 100]} as $t | . + [
        {case_name: "Huge", op: "NanToNum", input_desc: [$t], output_desc: [$t]},
        {case_name: "Other", op: "Conv3D", input_desc: [$t], output_desc: [$t]}]' \
        suite/cases.json >suite/more.json
    run -2 tilebench test suite/more.json
    [[ $output == *"skipped Compares  suite/data/bound.bin has 3 bytes, but u8 [2] needs 2"* ]]
    [[ $output == *"skipped Huge  the tensors need"*"skipped Other  the operator 'Conv3D' is unknown"* ]]
    [[ $output == *"8 passed, 0 failed, 3 skipped"* ]]
    reported '[.skipped[].case_name] == ["Compares", "Huge", "Other"]'
    run -0 tilebench sweep --cases suite/more.json --dry-run
    [[ $output == *"Other is left out"*"is left out: the tensors need"*" workloads of "* ]]
}

@test "a NanToNum that does nothing fails, whatever the threshold and size" {
    for size in 1 1000; do
        write_case NanToNum ".error_threshold = [1, 1] | (.. | .shape? // empty) = [$size]"
        run -0 tilebench test case.json
        run -1 with_ops test case.json --op idle
        [[ $output == *"FAILED  One"*"in a NaN or an infinity"* ]]
        reported '.summary["failed count"] == 1 and .report_list[0].status == "failed"'
    done
    reported '[.report_list[0].trace_detail.mismatches[:3][].actual] == ["nan", "inf", "-inf"]'
}

@test "a wrong element within the share is shown, and beyond it fails with its owner" {
    write_case wrong_tail
    run -1 with_ops test case.json
    [[ $output == *"1 of 1000 elements differs; error_threshold [0.01, 0] allows fewer"* ]]
    write_case wrong_tail '.error_threshold = [0.01, 0.05]'
    run -0 with_ops test case.json
    [[ $output == *"1 of 1000 elements differs; error_threshold [0.01, 0.05] allows that"* ]]
    run -0 with_ops test case.json --error-threshold 0.01,0.001
    run -0 with_ops test case.json --error-threshold 1,0
    run -1 with_ops test case.json --error-threshold '[0.01, 0]' --policy cyclic --cores 3 --tile 256
    reported '.report_list[0].trace_detail.mismatches[0] | [.element, .core, .tile] == [999, 0, 5]'
}

@test "an unwritten element, a stray write and a faulty plan always fail" {
    write_case square '.error_threshold = [0.01, 1]'
    run -1 with_ops test case.json --op lost_tail
    [[ $output == *"1 never written"*"unwritten"* ]]
    run -1 with_ops test case.json --op overrun
    [[ $output == *"wrote past the end of the output"* ]]
    run -1 with_ops test case.json --policy balanced,gappy
    [[ $output == *"faulty plan, gap"*"--policy gappy"* ]]
}

@test "a case that nothing ran does not pass" {
    write_case NanToNum
    run -1 tilebench test case.json --policy dynamic --target ascend910b2
    [[ $output == *"infeasible: dynamic runs only on the host"* ]]
    write_case InplaceNanToNum '.output_desc[0].type = "double"'
    run -1 tilebench test case.json
    [[ $output == *"refused: nan_to_num_inplace writes over its first input"* ]]
    write_case NanToNum '.expect = "failed"'
    run -1 tilebench test case.json
    [[ $output == *"it passed, but the case expects it to fail"* ]]
}

@test "a crash names the case and the configuration" {
    write_case crashing
    run -1 with_ops test case.json --policy ceil
    [[ $output == *"FAILED  One"*"the kernel crashed"*"(SIGABRT)"*"with "*"--policy ceil"* ]]
}

@test "an input of zeros is pointed out" {
    write_case NanToNum '(.. | .type? // empty) = "int32"'
    run -0 tilebench test case.json
    [[ $output == *"all zeros"* ]]
}

@test "bad input is refused before any case runs" {
    copy_suite
    refused "name a case file" test
    refused "cannot read none.json" test none.json
    refused "Is a directory" test suite
    refused "over the limit of 16 MiB" test /dev/zero
    refused "cannot write no/r.json" test suite/cases.json --report no/r.json
    refused "would overwrite the input" test suite/cases.json --report suite/../suite/cases.json
    refused "is not ERROR,SHARE" test suite/cases.json --error-threshold 0.1
    refused "'2' is more than 1" test suite/cases.json --error-threshold 0,2
    refused "names 2 values" test suite/cases.json --op add,stack
    refused "--cache is for commands that time" test suite/cases.json --cache cold
    write_case NanToNum '(.. | .shape? // empty) = [1000000, 1000000, 100]'
    refused "of memory" test case.json
    [[ -z $output && ! -e st_report.json ]]
}

@test "sweep takes its workloads from a case file" {
    copy_suite
    run -0 tilebench sweep --cases suite/cases.json --policy balanced --tile auto --cores 1 \
        --repetitions 1 --min-time 0.0001 -o run.jsonl
    jq -se 'map(select(.shape == [3, 667]) | .shapes) | unique == [[[3, 667], [1]]]' run.jsonl
    jq -se 'any(.out_dtype)' run.jsonl
    jq -r 'select(.record == "point" and .shape != [3, 667]) | "\(.op) \(.dtype) \(.shape) \(.layout) \(.attrs // .dim)"' \
        run.jsonl | diff - <(
        cat <<END
add f16 [9] broadcast alpha=3
add i32 [9] broadcast alpha=3
nan_to_num_inplace bf16 [77,5] contiguous nan=1.5
stack c64 [33] contiguous -1
less_equal u8 [2,2] broadcast null
END
    )
    refused "--shape does not go with --cases" sweep --cases suite/cases.json --shape 8
    write_case NanToNum '.expect = "failed"'
    refused "no case that can be timed" sweep --cases case.json
}

@test "sweep times a repeated workload once for each --op" {
    write_case Mine '.input_desc[0].value_range = [[0, 1], [2, 3]]'
    tilebench sweep --cases case.json --op nan_to_num,nan_to_num_inplace --policy balanced \
        --tile auto --cores 1 --repetitions 1 --min-time 0.0001 -o run.jsonl
    jq -se 'map(.op // empty) == ["nan_to_num", "nan_to_num_inplace"]' run.jsonl
}
