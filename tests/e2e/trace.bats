#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # bats sets stderr; jq has variables of its own
load common

setup_file() {
    export FAULTY=$BATS_FILE_TMPDIR/faulty.so
    build_plugin "$BATS_TEST_DIRNAME/fixtures/faulty_kernels.c" "$FAULTY"
}

# holds FILTER: the filter is true of the stages in trace.json.
holds() {
    jq -e "[.traceEvents[] | select(.ph == \"X\" and .name != \"Core\")] | $1" trace.json
}

POINT=(--dtype f32 --shape 1000 --policy balanced --cores 3 --tile 256)

@test "every stage covers every element once, and a core's spans follow each other" {
    tilebench trace "${POINT[@]}"
    holds 'group_by(.name) | map([.[0].name, (map(range(.args.start; .args.start + .args.count))
        | sort == [range(1000)])]) == [["Compute", true], ["CopyIn", true], ["CopyOut", true]]'
    holds 'group_by(.tid) | length == 3 and all(. as $s |
        all(range(1; length); $s[.].ts >= $s[. - 1].ts + $s[. - 1].dur - 1e-6))'
    holds 'map(select(.tid == 0) | "\(.name) \(.args.tile)")[:4] ==
        ["CopyIn 0", "CopyIn 1", "Compute 0", "CopyIn 2"]'
    jq -e '.traceEvents[0].args.name | startswith("host timings: --op add")' trace.json
}

@test "several points come side by side, and the direct path has only Compute" {
    tilebench trace "${POINT[@]}" --path staged,direct -o trace.json
    holds 'group_by(.pid) | map(map(.name) | unique | length) == [3, 1]'
}

@test "a trace is bounded, and says what it left out" {
    run -0 --separate-stderr tilebench trace --dtype f32 --shape 1M --policy balanced --cores 4 \
        --tile 64 --max-spans 100
    [[ $stderr == *"left 196508 out"* ]]
    holds 'length == 100 and (map(.tid) | unique | length) == 4'
    jq -e '.otherData.left_out == 196508' trace.json
}

@test "a wrong result is still traced, with status 1" {
    run -1 --separate-stderr tilebench trace --plugin "$FAULTY" --op doubles --shape 6000
    [[ $stderr == *"gives a wrong result: element "* ]]
    holds 'length > 0'
}

@test "a faulty plan is not run" {
    build_plugin "$BATS_TEST_DIRNAME/fixtures/faulty_policies.c" policies.so
    run -1 tilebench trace --plugin policies.so --policy drops_tail --dtype f16 --shape 17 --cores 1
    [[ $output == *"faulty plan, gap"* && ! -e trace.json ]]
}

@test "a dump marks what nothing wrote, once, and ends with the diagnostic" {
    run -1 tilebench trace --plugin "$FAULTY" --op skips_tail --shape 18 --cores 1 --dump 0:0
    [[ $(grep -c 'where Compute ends' <<<"$output") -eq 1 ]]
    [[ $output =~ 16:\ +-\ +-$'\n'.*error\[uninitialised\] ]]
}

@test "gdb stops at the chosen tile, with the documented command" {
    tilebench new op square
    make -C square CFLAGS='-O0 -g'
    run -0 bash -c "$(sed -n '/^gdb /,/[^\\]$/p' "$ROOT/docs/debugging.md" | sed '1s/^gdb/& -nx -batch/')"
    [[ $output == *"compute (core="*"index = 3, start = 696, count = 64"*"\$2 = {"* ]]
}

@test "gdb stops at a fault, with the kernel on the stack" {
    run -0 gdb -nx -batch -ex 'set follow-fork-mode child' -ex 'break tb_stop_at_fault' \
        -ex run -ex backtrace \
        --args tilebench check --plugin "$FAULTY" --op frees_early --shape 64
    [[ $output == *" in frees_early ("*"faulty_kernels.c:"* ]]
}

@test "bad input is refused, and an earlier trace stays" {
    echo earlier >trace.json
    refused "is not CORE:TILE" trace --dump 3
    refused "--dump's tile" trace --dump 0:x
    refused "core 3, and the tiles run on cores 0 to 2" trace "${POINT[@]}" --dump 3:0
    refused "tile 6, and core 0 has tiles 0 to 5" trace "${POINT[@]}" --dump 0:6
    refused "2 points, and --dump takes at most 1" trace --dtype f16,f32 --dump 0:0
    refused "leave -o out" trace --dump 0:0 -o x.json
    refused "17 points, and a trace takes at most 16" trace --shape 1..17:1
    refused "is infeasible: " trace --policy even --shape 1001 --cores 8
    refused "--max-spans" trace --max-spans 0
    refused "cannot write absent/t.json" trace -o absent/t.json
    refused "cannot write /dev/full" trace "${POINT[@]}" -o /dev/full
    [[ $(<trace.json) == earlier ]]
}
